/* --annotate: the stack frames in any log. */
#include "input/log/frames.h"
#include "input/reader.h"

#include <sys/param.h>

enum {
    BATCH_SIZE = 16 * MIB,
    /* Matching is most of the work, so threads share it: a round of lines at a time. */
    ROUND_SIZE = 256 * KIB,
    LINES_PER_ROUND = 8192,
    PARTS_PER_ROUND = 16,
    LINES_PER_THREAD = 128,
    /* No producer's frames come on longer lines, and patterns are slow to fail on them. */
    MAX_SCANNED_SIZE = 64 * KIB,
};

struct log_line {
    struct text raw;
    uint32_t text_start, text_end; /* In `raw`. The line's ending follows. */
    bool is_scanned;
    uint32_t match_count;
};

struct log_reader {
    struct reader reader;
    struct placer *placer;
    struct messages *messages;
    struct crash_scanner *scanner;
    struct log_notes notes;
    bool in_backtrace;
    bool last_was_answered;

    /* The round: lines that are still to be scanned. */
    size_t line_count, round_size, part_count;
    struct crash_matches parts[PARTS_PER_ROUND], rescanned;
    struct log_line lines[LINES_PER_ROUND];
};

static struct text text_in(const struct log_line *line)
{
    return text_between(line->raw.data + line->text_start, line->raw.data + line->text_end);
}

static struct log_line *first_of_part(struct log_reader *log, size_t part)
{
    return log->lines + log->line_count * part / log->part_count;
}

/* Guesses that no line is in a backtrace, which is all that matching needs of the lines before. */
static void scan_part(void *context, size_t part, struct worker *worker)
{
    (void)worker;
    struct log_reader *log = context;
    /* A copy, so that threads do not share the cache line of its count. */
    struct crash_matches matches = log->parts[part];
    matches.all.count = 0;
    const struct log_line *end = first_of_part(log, part + 1);
    for (struct log_line *line = first_of_part(log, part); line < end; line++) {
        const size_t before = matches.all.count;
        if (line->is_scanned)
            crash_scan(log->scanner, text_in(line), false, &matches);
        line->match_count = (uint32_t)(matches.all.count - before);
    }
    log->parts[part] = matches;
}

/* Returns whether the frame's module is at hand. */
static bool add_frame(struct log_reader *log, struct crash_match *match, struct batch *batch)
{
    const struct raw_frame frame = log_frame_of(match, &log->notes, log->placer);
    const bool is_announced = match->format->condition == IN_BACKTRACE;
    if (frame.module.kind == MODULE_UNNAMED && frame.module.build_id.size == 0 &&
        frame.kind == NUMBER_ADDRESS && !placer_program(log->placer)) {
        /* With nothing to hold it against, a bare number is just a number. */
        if (!is_announced)
            return false;
        message_warning(log->messages, "some frames name no module; name it with -e");
    }
    const struct placement placement = place(log->placer, &frame);
    if (placement.outcome == NOT_A_FRAME)
        return false;
    struct site *site = ARENA_NEW(&batch->arena, struct site, .address = text_trim(match->whole));
    batch_add_site(batch, site, &placement);
    batch_add_frame(batch, site, FRAME_PLAIN);
    return ref_module(placement.ref);
}

/* Acts on the matches in one line, which start at number FIRST. */
static void interpret(struct log_reader *log, const struct log_line *line,
                      struct crash_matches *matches, size_t first, struct batch *batch)
{
    size_t end = first + line->match_count;
    if (log->in_backtrace) {
        matches = &log->rescanned;
        matches->all.count = first = 0;
        crash_scan(log->scanner, text_in(line), true, matches);
        end = matches->all.count;
    }

    bool has_frames = false, announces_backtrace = false, is_answered = false;
    for (size_t i = first; i < end; i++) {
        struct crash_match *match = &matches->all.items[i];
        const struct crash_format *format = match->format;
        has_frames |= format->meaning < FIRST_NOTE;
        if (format->meaning == TELLS_BACKTRACE)
            announces_backtrace = true;
        else if (format->meaning >= FIRST_NOTE)
            log_notes_take(&log->notes, match, log->placer);
        else if (format->condition != IF_NOT_ANSWERED || !log->last_was_answered)
            is_answered = add_frame(log, match, batch);
    }
    log->in_backtrace = announces_backtrace || (log->in_backtrace && has_frames);
    log->last_was_answered = is_answered;
}

static void finish_round(struct reader *reader, struct batch *batch)
{
    struct log_reader *log = (struct log_reader *)reader;
    log->part_count = MIN(howmany(log->line_count, LINES_PER_THREAD), PARTS_PER_ROUND);
    pool_for(batch->worker, log->part_count, scan_part, log);
    for (size_t part = 0; part < log->part_count; part++) {
        const struct log_line *end = first_of_part(log, part + 1);
        size_t first_match = 0;
        for (const struct log_line *line = first_of_part(log, part); line < end; line++) {
            if (line->is_scanned)
                interpret(log, line, &log->parts[part], first_match, batch);
            batch_add_line(batch, line->raw, line->text_end);
            first_match += line->match_count;
        }
    }
    log->line_count = log->round_size = 0;
}

static void take(struct reader *reader, const struct line *line, struct batch *batch)
{
    struct log_reader *log = (struct log_reader *)reader;
    const uint32_t start = (uint32_t)(line->text.data - line->raw.data);
    log->lines[log->line_count++] = (struct log_line){
        line->raw, start, start + (uint32_t)line->text.size,
        .is_scanned = line->kind == LINE_WHOLE && line->text.size <= MAX_SCANNED_SIZE};
    log->round_size += line->raw.size;
    if (log->round_size >= ROUND_SIZE || log->line_count == LINES_PER_ROUND)
        finish_round(reader, batch);
}

struct reader *log_reader_create(const struct reader_setup *setup)
{
    struct log_reader *log = xcalloc(1, sizeof *log);
    log->reader = (struct reader){take, .end = finish_round, .batch_size = BATCH_SIZE};
    log->placer = setup->placer;
    log->messages = setup->messages;
    log->scanner = crash_scanner_create();
    log_notes_init(&log->notes);
    return &log->reader;
}
