/* A trace is judged whole, so its lines are held until it ends: beyond the batch, if need be. */
#pragma once

#include "resolve/batch.h"

/* Zeroed, it is empty. */
struct held_trace {
    VECTOR(struct stack_line) lines; /* Their frames are counted in the next two. */
    VECTOR(struct raw_frame) frames;
    VECTOR(struct text) labels;
    size_t size;        /* Of the lines, in bytes. */
    bool has_begun;     /* Some of it has been released, at a cut. */
    struct arena arena; /* For the vectors. */

    size_t copied_lines; /* The first so many are from earlier batches, */
    struct arena copies; /* and have been moved here. */
};

/* The texts of FRAME, and its LABEL, lie in the line that is added next, or outlast the trace. */
static inline void held_trace_add_frame(struct held_trace *trace, const struct raw_frame *frame,
                                        struct text label)
{
    VECTOR_PUSH(&trace->arena, &trace->frames, *frame);
    VECTOR_PUSH(&trace->arena, &trace->labels, label);
}

static inline void held_trace_add_line(struct held_trace *trace, struct text raw,
                                       uint32_t text_size)
{
    VECTOR_PUSH(&trace->arena, &trace->lines,
                (struct stack_line){raw, text_size, (uint32_t)trace->frames.count});
    trace->size += raw.size;
}

/* Places what is held, and adds it to BATCH. Unless the trace IS_OVER, more of it may follow. */
void held_trace_release(struct held_trace *trace, bool is_over, struct placer *placer,
                        struct batch *batch);

/* Keeps what is held past the end of this batch. */
void held_trace_keep(struct held_trace *trace);
