/* Which frames of a stack stand for a call of their own, and so count in a sum or a signature. */
#pragma once

#include "resolve/answers.h"

struct frame_span {
    const struct stack_frame *first, *end;
};

static inline struct frame_span stack_frames(const struct batch *batch, size_t index)
{
    const struct stacks *stacks = &batch->stacks;
    return (struct frame_span){stacks->frames.items + stacks->all.items[index].first_frame,
                               stacks->frames.items + stacks_end_frame(stacks, index)};
}

/* Whether a FRAME_INLINED is in the answer of a frame beside it. */
bool frame_is_answered_beside(const struct batch *batch, struct frame_span span,
                              const struct stack_frame *frame);

/* Whether FRAME, which is in SPAN, only says again what another does. */
static inline bool frame_is_redundant(const struct batch *batch, struct frame_span span,
                                      const struct stack_frame *frame)
{
    return frame->role == FRAME_REPEATED ||
           (frame->role == FRAME_INLINED && frame_is_answered_beside(batch, span, frame));
}

/* Rust and eu-stack give an address again for each call that is inlined there. */
static inline bool frame_is_given_again(const struct batch *batch, struct frame_span span,
                                        const struct stack_frame *frame)
{
    const uint32_t slot = site_request(batch, frame->site)->slot;
    return slot && frame > span.first && frame[-1].role == FRAME_PLAIN &&
           frame->role == FRAME_PLAIN && slot == site_request(batch, frame[-1].site)->slot;
}
