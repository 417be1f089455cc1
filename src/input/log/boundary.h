/* Where one trace ends and the next begins, and whether it looks like a trace at all. */
#pragma once

#include "base/sort.h"
#include "input/log/parts.h"
#include "space/raw_frame.h"

enum { MAX_BIASES = 8 };

/* What the frames of a trace so far have been like. Zeroed, there have been none. */
struct trace_shape {
    size_t count;
    uint64_t first; /* A hash of the first. */
    bool has_index, counts, has_address;
    uint64_t index;
    size_t marks; /* Frames that are set out as producers do: counted up, or after an "@". */
    bool has_bare, shuns_bare;
    bool is_lone_pc; /* It has only where the program stopped. */
    enum { GOES_ON, NEXT_IS_OUTERMOST, HAS_ENDED } end;
    size_t bias_count;
    struct pair biases[MAX_BIASES]; /* A hash of a module's name, and where that was loaded. */
};

/* Whether FRAME cannot be the next of this trace. A hash can only part two traces or fail to, so
 * it is key enough. */
bool trace_shape_excludes(const struct trace_shape *shape, const struct raw_frame *frame,
                          const struct crash_match *match);

/* Adds FRAME, and fills in what its place in the trace says of it. */
void trace_shape_add(struct trace_shape *shape, struct raw_frame *frame,
                     const struct crash_match *match, bool is_marked);

/* Whether a reader would take it for a trace, whatever its addresses turn out to be. */
static inline bool trace_shape_is_evident(const struct trace_shape *shape)
{
    return shape->marks >= 2;
}

/* Takes a PART without a frame of ours, and returns whether it is in the trace all the same: a
 * frame that has no address, or what is said of one. */
bool trace_shape_takes(struct trace_shape *shape, const struct log_part *part);

/* The same for two frames that name one place in one way. */
uint64_t frame_hash(const struct raw_frame *frame);
