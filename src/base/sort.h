/* Sorting and searching by 64-bit keys. */
#pragma once

#include "base/arena.h"

struct pair {
    uint64_t key, value;
};

typedef VECTOR(uint64_t) address_vector;

/* Sorts by key in linear time. Pairs with equal keys keep their order. */
void sort_pairs(struct pair *pairs, size_t count, struct arena *scratch);

/* How many of COUNT sorted pairs, of which the first is one, have a key below LIMIT. */
static inline size_t pairs_below(const struct pair *pairs, size_t count, uint64_t limit)
{
    size_t below = 1;
    while (below < count && pairs[below].key < limit)
        below++;
    return below;
}

/* How many of COUNT sorted records, each of SIZE bytes and starting with a
 * uint64_t key, have a key of at most KEY. */
static inline size_t search_records(const void *records, size_t count, size_t size, uint64_t key)
{
    if (count == 0)
        return 0;
    const char *bytes = records;
    size_t low = 0;
    /* Written so that it compiles to a conditional move: the branch is a coin toss. */
    while (count > 1) {
        const size_t half = count / 2;
        low += *(const uint64_t *)(bytes + (low + half) * size) <= key ? half : 0;
        count -= half;
    }
    return low + (*(const uint64_t *)(bytes + low * size) <= key);
}

#define COUNT_AT_MOST(records, count, key) search_records(records, count, sizeof *(records), key)
#define COUNT_BELOW(records, count, key) ((key) ? COUNT_AT_MOST(records, count, (key) - 1) : 0)
