#include "input/log/frames.h"

#include "input/log/bare.h"
#include "input/log/path.h"

static struct module_claim claim_of(const struct crash_match *match, struct log_notes *notes)
{
    const struct text name = match->fields[FIELD_MODULE], id = match->fields[FIELD_ID];
    const bool id_is_of_program = match->format->id_is_of_program;
    if (match->format->meaning == MEANS_KERNEL_SYMBOL_OFFSET)
        return log_notes_kernel(notes, name, id);
    if (name.size || (id.size && !id_is_of_program)) {
        const struct module_claim claim = log_claim_of_file(name, id_is_of_program ? TEXT("") : id);
        return match->format->uses_notes ? log_notes_complete(notes, claim) : claim;
    }
    return (struct module_claim){BY_LOG, MODULE_UNNAMED, .build_id = id};
}

static uint64_t number_of(const struct crash_match *match)
{
    return crash_match_value(match, match->format->meaning >= MEANS_RUN_TIME ? FIELD_PC
                                    : match->fields[FIELD_DECIMAL].size      ? FIELD_DECIMAL
                                                                             : FIELD_NUMBER);
}

static enum frame_return return_of(const struct crash_match *match)
{
    const struct crash_format *format = match->format;
    if (format->callers >= CALLERS_ADJUSTED)
        return format->callers == CALLERS_ADJUSTED   ? RETURN_ADJUSTED
               : format->callers == CALLERS_LESS_ONE ? RETURN_LESS_ONE
                                                     : RETURN_UNKNOWN;
    const bool is_first = format->callers == CALLERS_BUT_FIRST && match->fields[FIELD_INDEX].size &&
                          crash_match_value(match, FIELD_INDEX) == 0;
    /* The start of a function is a pointer to it; but see fit_returns_to_start. */
    const bool is_at_start = match->fields[FIELD_SYMBOL].size && format->meaning < MEANS_RUN_TIME &&
                             number_of(match) == 0;
    if (format->callers == CALLERS_NONE || is_first || is_at_start ||
        match->fields[FIELD_EXACT].size)
        return RETURN_NO;
    return format->meaning == MEANS_IN_MARKUP ? RETURN_YES : RETURN_UNLESS_INTERRUPTED;
}

struct raw_frame log_frame_of(struct crash_match *match, struct log_notes *notes,
                              struct placer *placer)
{
    static const enum number_kind kinds[FIRST_NOTE] = {
        [MEANS_LINK_ADDRESS] = NUMBER_ADDRESS,
        [MEANS_FROM_MODULE_START] = NUMBER_FROM_BASE,
        [MEANS_FILE_OFFSET] = NUMBER_FILE_OFFSET,
        [MEANS_SYMBOL_OFFSET] = NUMBER_SYMBOL_OFFSET,
        [MEANS_KERNEL_SYMBOL_OFFSET] = NUMBER_SYMBOL_OFFSET,
        [MEANS_NAME] = NUMBER_NONE,
        [MEANS_RUN_TIME] = NUMBER_RUN_TIME,
        [MEANS_PAST_BASE] = NUMBER_RUN_TIME,
        [MEANS_IN_SEGMENT] = NUMBER_IN_CODE_PAGES,
        [MEANS_IN_MARKUP] = NUMBER_MAPPED,
    };
    struct text *fields = match->fields;
    if (fields[FIELD_HEAD].size) {
        fields[FIELD_MODULE] = log_path_in(fields[FIELD_HEAD], placer);
        match->whole = text_between(fields[FIELD_MODULE].data, text_end(match->whole));
    }
    const enum crash_meaning meaning = match->format->meaning;
    struct raw_frame frame = {number_of(match),
                              kinds[meaning],
                              return_of(match),
                              claim_of(match, notes),
                              fields[FIELD_SYMBOL],
                              crash_match_value(match, FIELD_BASE),
                              meaning == MEANS_IN_MARKUP ? MARKUP_TASK : MAPS_TASK,
                              .has_size = fields[FIELD_SIZE].size,
                              .size = crash_match_value(match, FIELD_SIZE),
                              .has_pc = fields[FIELD_PC].size,
                              .pc = crash_match_value(match, FIELD_PC),
                              .is_restatement = match->format->condition == IF_NOT_ANSWERED,
                              .is_bare = match->format == &bare_format,
                              .is_doubtful = fields[FIELD_DOUBT].size};
    if (meaning == MEANS_PAST_BASE) {
        frame.is_bare = !log_notes_find_base(notes, frame.base, &frame.module);
        frame.kind = frame.is_bare ? NUMBER_RUN_TIME : NUMBER_FROM_BASE;
    }
    return frame;
}
