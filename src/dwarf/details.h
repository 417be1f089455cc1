/* Rarer questions about a frame, answered straight from its DIE. Any thread may
 * ask, provided that the query which made the frame was not marked as the last. */
#pragma once

#include "base/pool.h"
#include "dwarf/frame.h"

/* A number that DWARF may leave out. */
struct maybe {
    bool is_known;
    uint64_t value;
};

/* A variable or a parameter. The names and the file may be NULL. */
struct local {
    const char *function, *name;
    struct place declaration;
    struct maybe frame_offset, size, tag_offset;
};

typedef VECTOR(struct local) local_vector;

struct maybe frame_low_pc(const struct frame *frame);

/* The locals of an outermost FRAME and of all that is inlined in it, in the scratch arena. */
local_vector frame_locals(const struct frame *frame, struct worker *worker);
