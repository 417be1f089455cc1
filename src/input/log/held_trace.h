/* A trace is judged whole, so its lines are held until it ends: beyond the batch, if need be. */
#pragma once

#include "resolve/batch.h"

/* How a frame is written, and what its function is called there, if anything. */
struct frame_label {
    struct text address, function;
};

/* Zeroed, it is empty. */
struct held_trace {
    VECTOR(struct stack_line) lines; /* Their frames are counted in the next two. */
    VECTOR(struct raw_frame) frames;
    VECTOR(struct frame_label) labels;
    size_t size;        /* Of the lines, in bytes. */
    struct arena arena; /* For the vectors. */

    size_t copied_lines; /* The first so many are from earlier batches, */
    struct arena copies; /* and have been moved here, where the frames' texts are too. */

    /* For the stack that it is to be. */
    struct stack_origin origin;
    uint64_t weight;

    uint64_t refused; /* A hash of the last module that was found to be another build; or zero. */
};

/* FRAME is in the line that is added next. */
void held_trace_add_frame(struct held_trace *trace, struct raw_frame frame,
                          struct frame_label label);

static inline void held_trace_add_line(struct held_trace *trace, struct text raw,
                                       uint32_t text_size)
{
    VECTOR_PUSH(&trace->arena, &trace->lines,
                (struct stack_line){raw, text_size, (uint32_t)trace->frames.count});
    trace->size += raw.size;
}

/* Whether the last trace through the module of FRAME was refused for it. */
static inline bool held_trace_has_refused(const struct held_trace *trace,
                                          const struct raw_frame *frame)
{
    return trace->refused == text_hash(frame->module.name);
}

/* Places what is held, and adds it to BATCH. */
void held_trace_release(struct held_trace *trace, struct trace_state state, struct placer *placer,
                        struct batch *batch);

/* Keeps what is held past the end of this batch. */
void held_trace_keep(struct held_trace *trace);
