/* Telling the ranges of real code from those of code that the linker discarded.
 *
 * A linker leaves the debug information of a discarded section in place, and moves
 * it to a tombstone: 0, 1, -1 or -2. That lies outside the module's code, unless the
 * code starts at address 0, for which see zero.h. But a function may keep its offset from the
 * tombstone (gold does that, and so do range lists), and so reach into the code of a module
 * that starts low. Only the symbols can settle these two cases. */
#pragma once

#include "base/pool.h"
#include "base/range_map.h"
#include "frame/frame.h"

/* How well the symbols bear a range out, the best first. */
enum code_fit {
    FIT_WEAK_NAME, /* As the next; and the symbol is weak, so of several copies the first
                    * was kept. */
    FIT_NAME,
    FIT_EXACT,
    FIT_POSSIBLE,
    FIT_NONE,
};

struct code {
    uint64_t low, high;
    /* With a FUNCTION, the range is to be that one; without, any run of whole functions. */
    enum code_fit (*fit)(void *context, struct range range, const struct function_names *function,
                         struct worker *worker);
    void *context;
};

static inline bool code_holds(const struct code *code, uint64_t address)
{
    return address >= code->low && address < code->high;
}

/* Adds the range to RANGES, unless it is empty or starts outside the code. */
static inline bool code_add_range(const struct code *code, struct range range, range_vector *ranges,
                                  struct arena *arena)
{
    if (range.start >= range.end || !code_holds(code, range.start))
        return false;
    VECTOR_PUSH(arena, ranges, range);
    return true;
}

/* A map of the RANGES of functions, which it rearranges. Those that start above 0 and within
 * TOMBSTONE_REACH may be of discarded code: they answer last, the better fitting first, or not at
 * all. */
struct range_map code_map(const struct code *code, uint64_t tombstone_reach, struct range *ranges,
                          size_t count, struct worker *worker);

/* Picks the best fitting of several ranges at address 0. It starts as CONTEST_START. */
struct contest {
    enum code_fit fit;
    bool is_tied;
    struct range best;
};

#define CONTEST_START ((struct contest){.fit = FIT_NONE})

void contest_enter(struct contest *contest, struct range range, enum code_fit fit);

static inline bool contest_is_won(const struct contest *contest)
{
    return contest->fit != FIT_NONE && !contest->is_tied;
}
