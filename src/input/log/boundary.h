/* Where one trace ends and the next begins, when no other text comes between them. */
#pragma once

#include "base/sort.h"
#include "input/log/scanner.h"
#include "space/raw_frame.h"

enum { MAX_BIASES = 8 };

/* What the frames of a trace so far have been like. Zeroed, there have been none. */
struct trace_shape {
    size_t count;
    uint64_t first; /* A hash of the first. */
    bool has_index;
    uint64_t index;
    enum { GOES_ON, NEXT_IS_OUTERMOST, HAS_ENDED } end;
    struct pair biases[MAX_BIASES]; /* A hash of a module's name, and where that was loaded. */
    size_t bias_count;
};

/* Whether FRAME cannot be the next of this trace. A hash can only part two traces or fail to, so
 * it is key enough. */
bool trace_shape_excludes(const struct trace_shape *shape, const struct raw_frame *frame,
                          const struct crash_match *match);

/* Adds FRAME, and fills in what its place in the trace says of it. */
void trace_shape_add(struct trace_shape *shape, struct raw_frame *frame,
                     const struct crash_match *match);

/* Whether a LINE without a frame of ours is part of a trace all the same: a frame that has no
 * address, or a source line under one. */
bool line_is_within_trace(struct text line);

/* The same for two frames that name one place in one way. */
uint64_t frame_hash(const struct raw_frame *frame);
