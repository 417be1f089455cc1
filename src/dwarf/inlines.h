/* The inlined calls in one function, as a map from address to the innermost.
 *
 * The ranges of blocks play no part: compilers get them wrong, and they decide
 * nothing. A call becomes a frame, with its name and file, only when asked for. */
#pragma once

#include "dwarf/names.h"
#include "dwarf/sweep.h"

/* A frame without a caller is the start of one of these. */
struct outer_frame {
    struct frame frame;
    struct die_ref die;
    struct locals locals; /* Its items are null until they are asked for. */
};

/* Reads the calls in FUNCTION the first time, and prepares for so many LOOKUPS. */
void inlines_prepare(struct swept_function *function, size_t lookups, const struct job *job);

/* The innermost frame at ADDRESS, or null on damage. Lowers *UNTIL as range_map_find does. */
const struct frame *inlines_find(const struct swept_function *function, uint64_t address,
                                 uint64_t *until, struct function_cache *cache,
                                 const struct job *job);
