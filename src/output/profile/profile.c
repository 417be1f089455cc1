/* The part of profile.h that serves the reports. */
#include "output/profile/profile.h"

/* "cycles" will do for "cycles:u" and "cpu_core/cycles/". */
static bool is_short_for(struct text given, struct text name)
{
    struct text rest = name;
    if (text_take(&rest, given) && rest.size && (rest.data[0] == ':' || rest.data[0] == '/'))
        return true;
    text_take_field(&name, '/');
    return given.size && text_equals(text_take_field(&name, '/'), given);
}

/* Zero unless it is the name of one event, or short for only one. */
static uint32_t find_event(const struct profile *profile, struct text given)
{
    uint32_t found = 0, count = 0;
    for (uint32_t event = 1; event < profile->events.keys.count; event++) {
        if (text_equals(given, profile_event_name(profile, event)))
            return event;
        if (is_short_for(given, profile_event_name(profile, event)))
            found = event, count++;
    }
    return count == 1 ? found : 0;
}

/* Stack number NUMBER; or null if it is of an event that has not been chosen. Adding up different
 * events would mean nothing. */
static const struct profile_stack *chosen_stack(const struct profile *profile, size_t number)
{
    const struct profile_stack *stack = interned(&profile->stacks, number);
    /* Text that has been cut may have lost a header, or the end of one. */
    const bool must_be_of_it = stack->event == 0 && stack->depth && profile->events.keys.count == 2;
    return stack->event == profile->event || must_be_of_it ? stack : nullptr;
}

bool profile_finish(struct profile *profile, const struct printer *printer, bool holds_all)
{
    const char *wanted = printer->style->event;
    const size_t event_count = profile->events.keys.count;
    profile->event = wanted ? find_event(profile, text_of(wanted)) : profile->event;
    struct buffer others = {.arena = &profile->arena};
    for (uint32_t event = 1; event < event_count; event++) {
        if (event == profile->event)
            continue;
        buffer_add(&others, others.count ? TEXT(", ") : TEXT(""));
        buffer_add(&others, profile_event_name(profile, event));
    }
    if (wanted && !profile->event) {
        message_error(printer->messages,
                      "--event=%s names no single event; there are samples of %.*s", wanted,
                      TEXT_ARGUMENTS(others.count ? buffer_text(&others) : TEXT("none")));
        return false;
    }
    if (others.count && !holds_all && !wanted)
        message_warning(printer->messages, "only %.*s is summed; --event can pick another: %.*s",
                        TEXT_ARGUMENTS(profile_event_name(profile, profile->event)),
                        TEXT_ARGUMENTS(buffer_text(&others)));

    for (size_t i = 0; i < profile->sums.count; i++) {
        if (chosen_stack(profile, i)) {
            profile->total.weight += profile->sums.items[i].weight;
            profile->total.count += profile->sums.items[i].count;
        }
    }
    if (profile->total.count == 0 && !printer->messages->has_failed)
        message_warning(printer->messages, "the input has no stacks");
    return profile->total.count || !printer->messages->has_failed;
}

bool profile_next_stack(struct stack_walk *walk)
{
    const struct profile *profile = walk->profile;
    const struct profile_stack *stack = nullptr;
    while (!stack && walk->next < profile->sums.count)
        stack = chosen_stack(profile, walk->next++);
    if (!stack)
        return false;
    walk->weight = profile->sums.items[walk->next - 1].weight;
    walk->command = stack->command;
    walk->frames.count = 0;
    for (size_t i = stack->depth; i-- > 0;) {
        const struct profile_location *location =
            interned(&profile->locations, stack->locations[i]);
        for (size_t j = location->depth; j-- > 0;)
            VECTOR_PUSH(walk->arena, &walk->frames, location->frames[j]);
    }
    return true;
}

void print_profile_frame(const struct printer *printer, const struct profile *profile,
                         uint32_t frame)
{
    buffer_add(printer->out, profile_string(profile, profile_function_of(profile, frame)->name));
    if (printer->style->source_lines && profile_frame(profile, frame)->file) {
        buffer_add_char(printer->out, ' ');
        print_profile_line(printer, profile, frame);
    }
}

void print_profile_line(const struct printer *printer, const struct profile *profile,
                        uint32_t frame)
{
    buffer_add(printer->out, profile_string(profile, profile_frame(profile, frame)->file));
    buffer_add_char(printer->out, ':');
    buffer_add_decimal(printer->out, profile_frame(profile, frame)->line);
}

void print_profile_title(const struct printer *printer, const struct profile *profile)
{
    buffer_add_decimal(printer->out, profile->total.count);
    buffer_add(printer->out, profile->has_samples ? TEXT(" sample") : TEXT(" stack"));
    buffer_add(printer->out, profile->total.count == 1 ? TEXT("") : TEXT("s"));
    if (profile->event) {
        BUFFER_ADD(printer->out, " of ");
        buffer_add(printer->out, profile_event_name(profile, profile->event));
    }
}
