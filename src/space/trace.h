/* Placing the frames of a log's trace, which are judged together.
 *
 * The frames that name one module are held against each of its candidates in turn (see fit.h). One
 * that does not fit refutes the candidate for all of them. What a trace shows is forgotten when it
 * ends: the next may be from another build. */
#pragma once

#include "space/placer.h"

/* See place.h. */
void trace_place(struct placer *placer, const struct raw_frame *frames, size_t count,
                 struct trace_state state, struct placement *placements);
