#include "base/sort.h"

enum { FEW_PAIRS = 48, MANY_PAIRS = 4096, NARROW_DIGIT = 8, WIDE_DIGIT = 11 };

static void insertion_sort(struct pair *pairs, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct pair pair = pairs[i];
        size_t at = i;
        for (; at > 0 && pairs[at - 1].key > pair.key; at--)
            pairs[at] = pairs[at - 1];
        pairs[at] = pair;
    }
}

/* One pass of a radix sort, by the digit that SHIFT and MASK select. */
static void distribute(const struct pair *from, struct pair *to, size_t count, uint32_t shift,
                       uint64_t mask)
{
    size_t next[1 << WIDE_DIGIT];
    memset(next, 0, (mask + 1) * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[from[i].key >> shift & mask]++;
    for (size_t digit = 0, total = 0; digit <= mask; digit++) {
        total += next[digit];
        next[digit] = total - next[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[next[from[i].key >> shift & mask]++] = from[i];
}

void sort_pairs(struct pair *pairs, size_t count, struct arena *scratch)
{
    if (count <= FEW_PAIRS) {
        insertion_sort(pairs, count);
        return;
    }

    /* Addresses share most of their bits; only those that vary need a pass. */
    uint64_t varying = 0;
    size_t descents = 0;
    for (size_t i = 1; i < count; i++) {
        varying |= pairs[i].key ^ pairs[0].key;
        descents += pairs[i].key < pairs[i - 1].key;
    }
    if (descents == 0)
        return;

    ARENA_SCOPE(scratch);
    const uint64_t mask = (1U << (count < MANY_PAIRS ? NARROW_DIGIT : WIDE_DIGIT)) - 1;
    struct pair *from = pairs;
    struct pair *to = ARENA_ARRAY(scratch, struct pair, count);
    while (varying) {
        const uint32_t shift = (uint32_t)__builtin_ctzll(varying);
        distribute(from, to, count, shift, mask);
        varying &= ~(mask << shift);
        struct pair *const emptied = from;
        from = to;
        to = emptied;
    }
    if (from != pairs)
        memcpy(pairs, from, count * sizeof *pairs);
}
