/* --annotate: any log, with each stack frame followed by its functions and source lines. */
#include "filter/crash_frames.h"
#include "filter/filter.h"
#include "output/prefetch.h"

#include <sys/param.h>

enum {
    BATCH_SIZE = 16 * MIB,
    /* Matching is most of the work, so threads share it: a round of lines at a time. */
    ROUND_SIZE = 256 * KIB,
    PARTS_PER_ROUND = 16,
    LINES_PER_THREAD = 128,
    /* No producer's frames come on longer lines, and patterns are slow to fail on them. */
    MAX_SCANNED_SIZE = 64 * KIB,
};

#define FUNCTION_COLOUR "\033[1;33m"
#define PLACE_COLOUR "\033[32m"
#define NO_COLOUR "\033[m"

struct log_line {
    struct text raw;
    uint32_t text_start, text_end; /* In `raw`. The line's ending follows. */
    bool is_scanned;
    uint32_t match_count;
    uint32_t first_request, end_request;
};

struct annotator {
    struct filter filter;
    struct crash_scanner *scanner;
    struct crash_log log;
    VECTOR(struct log_line) lines; /* In the batch's arena. */
    bool is_sealed;

    /* The lines from this one on are still to be scanned. */
    size_t round_start, round_size, part_count;
    struct crash_matches parts[PARTS_PER_ROUND], rescanned;

    bool in_backtrace;
    bool last_was_answered;
};

static struct text text_in(const struct log_line *line)
{
    return text_between(line->raw.data + line->text_start, line->raw.data + line->text_end);
}

static struct log_line *first_of_part(const struct annotator *annotator, size_t part)
{
    const size_t count = annotator->lines.count - annotator->round_start;
    return annotator->lines.items + annotator->round_start + count * part / annotator->part_count;
}

/* Guesses that no line is in a backtrace, which is all that matching needs of the lines before. */
static void scan_part(void *context, size_t part, struct worker *worker)
{
    (void)worker;
    struct annotator *annotator = context;
    /* A copy, so that threads do not share the cache line of its count. */
    struct crash_matches matches = annotator->parts[part];
    arena_clear(&matches.arena);
    matches.all = (typeof(matches.all)){0};
    const struct log_line *end = first_of_part(annotator, part + 1);
    for (struct log_line *line = first_of_part(annotator, part); line < end; line++) {
        const size_t before = matches.all.count;
        if (line->is_scanned)
            crash_scan(annotator->scanner, text_in(line), false, &matches);
        line->match_count = (uint32_t)(matches.all.count - before);
    }
    annotator->parts[part] = matches;
}

/* Acts on the matches in one line, which start at number FIRST. */
static void interpret(struct annotator *annotator, const struct log_line *line,
                      struct crash_matches *matches, size_t first, struct batch *batch)
{
    size_t end = first + line->match_count;
    if (annotator->in_backtrace) {
        matches = &annotator->rescanned;
        matches->all.count = first = 0;
        crash_scan(annotator->scanner, text_in(line), true, matches);
        end = matches->all.count;
    }

    bool has_frames = false, announces_backtrace = false, is_answered = false;
    for (size_t i = first; i < end; i++) {
        struct crash_match *match = &matches->all.items[i];
        const struct crash_format *format = match->format;
        struct request request;
        has_frames |= format->meaning < FIRST_CONTEXT;
        if (format->meaning == TELLS_BACKTRACE) {
            announces_backtrace = true;
        } else if (format->meaning >= FIRST_CONTEXT) {
            crash_log_note(&annotator->log, match);
        } else if ((format->condition != IF_NOT_ANSWERED || !annotator->last_was_answered) &&
                   crash_frame_request(&annotator->log, match, &request)) {
            batch_add(batch, request);
            is_answered = request.ref && request.ref->module;
        }
    }
    annotator->in_backtrace = announces_backtrace || (annotator->in_backtrace && has_frames);
    annotator->last_was_answered = is_answered;
}

static void finish_round(struct annotator *annotator, struct batch *batch)
{
    const size_t count = annotator->lines.count - annotator->round_start;
    annotator->part_count = MIN(howmany(count, LINES_PER_THREAD), PARTS_PER_ROUND);
    pool_for(annotator->log.kernel.catalog->context->worker, annotator->part_count, scan_part,
             annotator);
    for (size_t part = 0; part < annotator->part_count; part++) {
        const struct log_line *end = first_of_part(annotator, part + 1);
        size_t first_match = 0;
        for (struct log_line *line = first_of_part(annotator, part); line < end; line++) {
            line->first_request = (uint32_t)batch->requests.count;
            if (line->is_scanned)
                interpret(annotator, line, &annotator->parts[part], first_match, batch);
            line->end_request = (uint32_t)batch->requests.count;
            first_match += line->match_count;
        }
    }
    annotator->round_start = annotator->lines.count;
    annotator->round_size = 0;
}

static void open_batch(struct annotator *annotator)
{
    if (annotator->is_sealed) {
        annotator->lines = (typeof(annotator->lines)){0};
        annotator->round_start = 0;
        annotator->is_sealed = false;
    }
}

static void take(struct filter *filter, const struct line *line, struct batch *batch)
{
    struct annotator *annotator = (struct annotator *)filter;
    open_batch(annotator);
    const uint32_t start = (uint32_t)(line->text.data - line->raw.data);
    VECTOR_PUSH(&batch->arena, &annotator->lines,
                (struct log_line){line->raw, start, start + (uint32_t)line->text.size,
                                  .is_scanned = line->kind == LINE_WHOLE &&
                                                line->text.size <= MAX_SCANNED_SIZE});
    annotator->round_size += line->raw.size;
    if (annotator->round_size >= ROUND_SIZE)
        finish_round(annotator, batch);
}

static size_t seal(struct filter *filter, struct batch *batch, bool is_last)
{
    (void)is_last;
    struct annotator *annotator = (struct annotator *)filter;
    open_batch(annotator);
    finish_round(annotator, batch);
    annotator->is_sealed = true;
    return annotator->lines.count;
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
    const struct text ending = text_after(line->raw, line->text_end);
    bool is_ended = ending.size > 0;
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
                     ending.size ? ending : TEXT("\n"));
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
