/* --annotate: any log, with each stack frame followed by its functions and source lines. */
#include "filter/crash_frames.h"
#include "filter/filter.h"
#include "output/prefetch.h"

enum {
    BATCH_SIZE = 16 * MIB,
    /* No producer's frames come on longer lines, and patterns are slow to fail on them. */
    MAX_SCANNED_SIZE = 64 * KIB,
};

#define FUNCTION_COLOUR "\033[1;33m"
#define PLACE_COLOUR "\033[32m"
#define NO_COLOUR "\033[m"

struct log_line {
    struct text raw, ending;
    size_t first_request, end_request;
};

struct annotator {
    struct filter filter;
    struct crash_scanner *scanner;
    struct crash_log log;
    VECTOR(struct log_line) lines; /* In the batch's arena. */
    bool is_sealed;
    bool in_backtrace;
    bool last_was_answered;
};

static bool applies(const struct annotator *annotator, const struct crash_format *format)
{
    return format->condition != IN_BACKTRACE || annotator->in_backtrace;
}

static void scan(struct annotator *annotator, struct text text, struct batch *batch)
{
    const size_t first_request = batch->requests.count;
    bool has_frames = false, announces_backtrace = false;
    for (size_t row = 0; row < crash_format_count && !has_frames; row++) {
        const struct crash_format *format = &crash_formats[row];
        struct crash_match match;
        struct request request;
        for (size_t at = 0; applies(annotator, format) &&
                            crash_scanner_next(annotator->scanner, row, text, &at, &match);) {
            has_frames |= format->meaning < FIRST_CONTEXT;
            if (format->meaning == TELLS_BACKTRACE)
                annotator->in_backtrace = announces_backtrace = true;
            else if (format->meaning >= FIRST_CONTEXT)
                crash_log_note(&annotator->log, &match);
            else if ((format->condition != IF_NOT_ANSWERED || !annotator->last_was_answered) &&
                     crash_frame_request(&annotator->log, &match, &request))
                batch_add(batch, request);
        }
    }
    annotator->in_backtrace &= has_frames || announces_backtrace;
    const struct request *last = batch->requests.count > first_request
                                     ? &batch->requests.items[batch->requests.count - 1]
                                     : NULL;
    annotator->last_was_answered = last && last->ref && last->ref->module;
}

static void take(struct filter *filter, const struct line *line, struct batch *batch)
{
    struct annotator *annotator = (struct annotator *)filter;
    if (annotator->is_sealed)
        annotator->lines = (typeof(annotator->lines)){0};
    annotator->is_sealed = false;
    const size_t first_request = batch->requests.count;
    if (line->kind == LINE_WHOLE && line->text.size <= MAX_SCANNED_SIZE)
        scan(annotator, line->text, batch);
    VECTOR_PUSH(
        &batch->arena, &annotator->lines,
        (struct log_line){line->raw, line_ending(line), first_request, batch->requests.count});
}

static size_t seal(struct filter *filter, struct batch *batch, bool is_last)
{
    (void)batch, (void)is_last;
    struct annotator *annotator = (struct annotator *)filter;
    const size_t count = annotator->is_sealed ? 0 : annotator->lines.count;
    annotator->is_sealed = true;
    return count;
}

static void paint(const struct printer *printer, struct text colour)
{
    if (printer->style->colour)
        buffer_add(printer->out, colour);
}

static void print_levels(const struct printer *printer, const struct answer *answer,
                         struct text label, struct text ending)
{
    struct buffer *out = printer->out;
    struct level level = level_first(answer);
    do {
        BUFFER_ADD(out, "        ");
        if (!level.is_innermost) {
            BUFFER_ADD(out, "(inlined by) ");
        } else if (label.size) {
            buffer_add_printable(out, label);
            BUFFER_ADD(out, ": ");
        }
        paint(printer, TEXT(FUNCTION_COLOUR));
        print_name(printer, level_linker_name(answer, &level));
        paint(printer, TEXT(NO_COLOUR));
        if (level.place.file) {
            BUFFER_ADD(out, " at ");
            paint(printer, TEXT(PLACE_COLOUR));
            print_place(printer, level.place);
            paint(printer, TEXT(NO_COLOUR));
        }
        buffer_add(out, ending);
    } while (level_next(&level));
}

static void print_line(const struct printer *printer, const struct log_line *line)
{
    buffer_add(printer->out, line->raw);
    bool is_ended = line->ending.size > 0;
    for (size_t i = line->first_request; i < line->end_request; i++) {
        prefetch_answer(printer->batch, i);
        const struct request *request = &printer->batch->requests.items[i];
        const struct answer answer = batch_answer(printer->batch, request);
        if (!answer.location->frame && !answer.location->place.file && !answer.symbol)
            continue;
        if (!is_ended)
            buffer_add_char(printer->out, '\n');
        is_ended = true;
        const bool has_company = line->end_request - line->first_request > 1;
        print_levels(printer, &answer, has_company ? request->input : TEXT(""),
                     line->ending.size ? line->ending : TEXT("\n"));
    }
}

static void print(struct filter *filter, const struct printer *printer, size_t first, size_t end)
{
    const struct annotator *annotator = (const struct annotator *)filter;
    for (size_t i = first; i < end; i++)
        print_line(printer, &annotator->lines.items[i]);
}

struct filter *annotate_create(struct catalog *catalog)
{
    struct arena *arena = &catalog->context->worker->lasting;
    return &ARENA_NEW(arena, struct annotator, {take, seal, print, .batch_size = BATCH_SIZE},
                      crash_scanner_create(arena),
                      .log.kernel = {catalog, .trusts_chosen_file = true})
                ->filter;
}
