#include "input/log/boundary.h"

#include "input/log/bare.h"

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

static bool is_pc(const struct crash_format *format)
{
    return format->goes_with_bare && format->callers == CALLERS_NONE;
}

bool trace_shape_excludes(const struct trace_shape *shape, const struct raw_frame *frame,
                          const struct crash_match *match)
{
    const struct crash_format *format = match->format;
    const bool is_bare = format == &bare_format;
    if (shape->count == 0 || frame->is_restatement)
        return false;
    if ((is_bare && shape->shuns_bare) || (shape->has_bare && !format->goes_with_bare) ||
        is_pc(format) || format->condition == IF_NOT_REFUSED)
        return true;
    /* Before a bare address, a number may be anything until it has been seen to count. */
    const uint64_t index = crash_match_value(match, FIELD_INDEX);
    if (match->fields[FIELD_INDEX].size &&
        (!is_bare || (shape->has_index && (shape->counts || index == shape->index + 1))))
        return !shape->has_index || index <= shape->index;

    /* The first frame is where the trace was taken, which no recursion passes through. */
    struct pair bias;
    const struct pair *known = find_bias(frame, &bias) ? known_bias(shape, bias.key) : nullptr;
    return shape->end == HAS_ENDED || frame_hash(frame) == shape->first ||
           (known && known->value != bias.value);
}

void trace_shape_add(struct trace_shape *shape, struct raw_frame *frame,
                     const struct crash_match *match, bool is_marked)
{
    const struct crash_format *format = match->format;
    if (frame->is_restatement)
        return;
    const bool is_bare = format == &bare_format, has_index = match->fields[FIELD_INDEX].size;
    const uint64_t index = crash_match_value(match, FIELD_INDEX);
    const bool counts = has_index && shape->has_index && index == shape->index + 1;
    shape->counts |= counts;
    shape->marks += is_marked || counts;
    shape->has_address |= format->meaning != MEANS_NAME;
    shape->has_index = has_index;
    shape->index = index;
    shape->has_bare |= is_bare;
    shape->shuns_bare |= !format->goes_with_bare;
    shape->is_lone_pc = is_pc(format);
    if (frame->is_return > RETURN_UNLESS_INTERRUPTED)
        frame->may_be_exact = has_index && !is_bare ? index == 0 : shape->count == 0;
    if (shape->count++ == 0 && (!has_index || is_bare) && !is_pc(format))
        shape->first = frame_hash(frame);

    frame->is_outermost = shape->end == NEXT_IS_OUTERMOST;
    shape->end = frame->is_outermost                                   ? HAS_ENDED
                 : text_equals(frame->name, TEXT("__libc_start_main")) ? NEXT_IS_OUTERMOST
                                                                       : GOES_ON;
    struct pair bias;
    if (shape->bias_count < MAX_BIASES && find_bias(frame, &bias) && !known_bias(shape, bias.key))
        shape->biases[shape->bias_count++] = bias;
}

bool trace_shape_takes(struct trace_shape *shape, const struct log_part *part)
{
    const struct text text = text_trim(part->text);
    if (shape->count == 0 || text.size < 2)
        return false;
    struct text digits = shape->has_index ? bare_index_in(text) : TEXT("");
    uint64_t index = 0;
    if (text_take_digits(&digits, 10, &index) && index == shape->index + 1) {
        shape->index = index;
        return true;
    }
    if (text.data[0] == '#')
        return isdigit((uint8_t)text.data[1]);
    const bool is_indented = is_blank(part->text.data[0]);
    const bool is_source_line = isdigit((uint8_t)text_end(text)[-1]) && text_find(text, TEXT(":"));
    const bool is_java = strchr("jJv", text.data[0] ?: ' ') && text.data[1] == ' ';
    return (is_indented && (shape->has_index || is_source_line)) || is_java ||
           (shape->is_lone_pc && part->has_other_addresses);
}
