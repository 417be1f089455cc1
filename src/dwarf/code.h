/* Telling the ranges of real code from those of code that the linker discarded.
 *
 * A linker leaves the debug information of discarded code in place, and moves it
 * to a tombstone: 0 (bfd, lld), 1, -1, -2, or its offset in its section (gold).
 * All of these lie outside the module's code, unless that starts at address 0.
 * Then only the symbols can tell. */
#pragma once

#include "base/range_map.h"

#include <stdbool.h>

enum code_kind {
    CODE_SECTION, /* Whole functions: what a unit or a line sequence covers. */
    CODE_FUNCTION,
    CODE_INLINED,
};

struct code {
    uint64_t low, high;

    /* Whether the symbols allow the SIZE bytes at address 0 to be code of that KIND. */
    bool (*fits_at_zero)(void *context, uint64_t size, enum code_kind kind);
    void *context;
};

static inline bool code_holds(const struct code *code, uint64_t address)
{
    return address >= code->low && address < code->high;
}

/* Adds the range to RANGES if it is not empty and its code was kept. */
static inline bool code_add_range(const struct code *code, enum code_kind kind, struct range range,
                                  range_vector *ranges, struct arena *arena)
{
    if (range.start >= range.end || !code_holds(code, range.start) ||
        (range.start == 0 && kind != CODE_INLINED &&
         !code->fits_at_zero(code->context, range.end, kind)))
        return false;
    VECTOR_PUSH(arena, ranges, range);
    return true;
}

/* A map of RANGES, whose order it changes so that those at address 0 answer last:
 * one of them may fit the symbols by chance. */
struct range_map code_map(const struct code *code, struct range *ranges, size_t count,
                          struct arena *scratch);
