#include "input/log/boundary.h"

#include <ctype.h>

uint64_t frame_hash(const struct raw_frame *frame)
{
    return text_hash(frame->module.name) + 3 * text_hash(frame->name) + frame->number;
}

/* Returns whether the frame shows where its module was loaded. */
static bool find_bias(const struct raw_frame *frame, struct pair *bias)
{
    if (!frame->has_pc || (frame->kind != NUMBER_ADDRESS && frame->kind != NUMBER_FROM_BASE))
        return false;
    *bias = (struct pair){text_hash(frame->module.name), frame->pc - frame->number};
    return true;
}

static const struct pair *known_bias(const struct trace_shape *shape, uint64_t module)
{
    for (size_t i = 0; i < shape->bias_count; i++)
        if (shape->biases[i].key == module)
            return &shape->biases[i];
    return nullptr;
}

bool trace_shape_excludes(const struct trace_shape *shape, const struct raw_frame *frame,
                          const struct crash_match *match)
{
    if (shape->count == 0 || frame->is_restatement)
        return false;
    if (match->fields[FIELD_INDEX].size)
        return !shape->has_index || crash_match_hex(match, FIELD_INDEX) <= shape->index;

    /* The first frame is where the trace was taken, which no recursion passes through. */
    struct pair bias;
    const struct pair *known = find_bias(frame, &bias) ? known_bias(shape, bias.key) : nullptr;
    return shape->end == HAS_ENDED || frame_hash(frame) == shape->first ||
           (known && known->value != bias.value);
}

void trace_shape_add(struct trace_shape *shape, struct raw_frame *frame,
                     const struct crash_match *match)
{
    if (frame->is_restatement)
        return;
    shape->has_index = match->fields[FIELD_INDEX].size;
    shape->index = crash_match_hex(match, FIELD_INDEX);
    if (frame->is_return > RETURN_UNLESS_INTERRUPTED)
        frame->may_be_exact = shape->has_index ? shape->index == 0 : shape->count == 0;
    if (shape->count++ == 0 && !shape->has_index)
        shape->first = frame_hash(frame);

    frame->is_outermost = shape->end == NEXT_IS_OUTERMOST;
    shape->end = frame->is_outermost                                   ? HAS_ENDED
                 : text_equals(frame->name, TEXT("__libc_start_main")) ? NEXT_IS_OUTERMOST
                                                                       : GOES_ON;
    struct pair bias;
    if (shape->bias_count < MAX_BIASES && find_bias(frame, &bias) && !known_bias(shape, bias.key))
        shape->biases[shape->bias_count++] = bias;
}

bool line_is_within_trace(struct text line)
{
    const struct text text = text_trim(line);
    if (text.size < 2)
        return false;
    if (text.data[0] == '#')
        return isdigit((unsigned char)text.data[1]);
    return is_blank(line.data[0]) && isdigit((unsigned char)text_end(text)[-1]) &&
           text_find(text, TEXT(":"));
}
