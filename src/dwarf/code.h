/* Telling the ranges of real code from those of code that the linker discarded.
 *
 * A linker leaves the debug information of a discarded section in place, and moves
 * it to a tombstone: 0, 1, -1 or -2. That lies outside the module's code, unless the
 * code starts at address 0. But a function may keep its offset from the tombstone
 * (gold does that, and so do range lists), and so reach into the code of a module
 * that starts low. Only the symbols can settle these two cases. */
#pragma once

#include "base/pool.h"
#include "base/range_map.h"

enum code_kind {
    CODE_SECTION, /* Whole functions: what a unit or a line sequence covers. */
    CODE_FUNCTION,
};

/* How well the symbols bear a range out. */
enum code_fit { FIT_EXACT, FIT_POSSIBLE, FIT_NONE };

struct code {
    uint64_t low, high;
    enum code_fit (*fit)(void *context, struct range range, enum code_kind kind,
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

/* A map of RANGES, which it rearranges. Those that start at or below TOMBSTONE_REACH may be of
 * discarded code: they answer last, the better fitting first, or not at all. */
struct range_map code_map(const struct code *code, enum code_kind kind, uint64_t tombstone_reach,
                          struct range *ranges, size_t count, struct worker *worker);
