#include "resolve/recursion.h"

#include "resolve/answers.h"

/* How many lines without a mark one frame at SITE is given. */
static size_t count_unmarked(const struct batch *batch, const struct site *site)
{
    const struct answer answer = request_answer(batch, site_request(batch, site));
    const struct frame *outermost = level_last(&answer).frame;
    size_t count = 1;
    for (const struct frame *frame = answer.location->frame; frame != outermost;
         frame = frame->caller)
        count +=
            frame->name && outermost->name && strcmp(frame->name->text, outermost->name->text) == 0;
    return count;
}

static bool is_unmarked(const struct stack_frame *frame)
{
    return frame->role == FRAME_PLAIN || frame->role == FRAME_EXPANDED;
}

/* For two or more frames at one address. */
static void mark_run(const struct batch *batch, struct stack_frame *first,
                     const struct stack_frame *end)
{
    size_t size = 0, seen = 0;
    for (struct stack_frame *frame = first; frame < end && size != 1; frame++) {
        if (!is_unmarked(frame))
            continue;
        size = size ?: count_unmarked(batch, frame->site);
        if (size > 1)
            frame->role = seen++ % size ? FRAME_INLINED : FRAME_EXPANDED;
    }
}

void batch_mark_inlined_recursion(struct batch *batch)
{
    struct stack_frame *frames = batch->stacks.frames.items;
    for (size_t i = 0, end = 0; i < batch->stacks.frames.count; i = end) {
        for (end = i + 1; end < batch->stacks.frames.count &&
                          text_equals(frames[end].site->address, frames[i].site->address);)
            end++;
        if (end - i > 1)
            mark_run(batch, &frames[i], &frames[end]);
    }
}
