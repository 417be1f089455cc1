/* --annotate: the stack frames in any log. */
#include "base/clock.h"
#include "input/log/boundary.h"
#include "input/log/frames.h"
#include "input/log/held_trace.h"
#include "input/reader.h"

#include <math.h>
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
    /* An unfinished trace is cut at either of these, or when its writer pauses. */
    MAX_HELD_LINES = 1024,
    MAX_HELD_SIZE = 256 * KIB,
};

static constexpr double PAUSE = 0.5; /* Seconds. */

struct log_line {
    struct text raw;
    uint32_t text_start, text_end; /* In `raw`. The line's ending follows. */
    bool is_scanned;
    uint32_t match_count;
};

struct log_reader {
    struct reader reader;
    struct placer *placer;
    struct crash_scanner *scanner;
    struct log_notes notes;
    bool in_backtrace;
    bool next_is_exact;  /* The line before has said so. */
    uint64_t stopped_at; /* The hash of the last frame that was given as the pc; or zero. */

    struct trace_shape shape;
    struct held_trace held;
    bool has_taken; /* Some line, in this batch. */
    double last_heard;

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
static void scan_part(void *context, size_t part, struct worker *)
{
    struct log_reader *log = context;
    /* A copy, so that threads do not share the cache line of its count. */
    struct crash_matches matches = log->parts[part];
    matches.all.count = 0;
    const struct log_line *limit = first_of_part(log, part + 1);
    for (struct log_line *line = first_of_part(log, part); line < limit; line++) {
        const size_t before = matches.all.count;
        if (line->is_scanned)
            crash_scan(log->scanner, text_in(line), false, &matches);
        line->match_count = (uint32_t)(matches.all.count - before);
    }
    log->parts[part] = matches;
}

static void end_trace(struct log_reader *log, struct batch *batch)
{
    if (log->shape.count == 0 && log->held.lines.count == 0)
        return;
    held_trace_release(&log->held, true, log->placer, batch);
    log->shape.count = log->shape.bias_count = log->shape.end = 0;
}

/* Some kernels start the trace with the pc again, and so does Redis. */
static void note_pc(struct log_reader *log, struct raw_frame *frame, bool is_pc)
{
    if (frame->kind != NUMBER_SYMBOL_OFFSET && !is_pc)
        return;
    const uint64_t hash = is_pc || log->stopped_at ? frame_hash(frame) : 1;
    if (is_pc || hash == log->stopped_at) {
        frame->is_return = RETURN_NO;
        log->stopped_at = is_pc ? hash : 0;
    }
}

/* Returns whether the match is a frame. */
static bool add_frame(struct log_reader *log, struct crash_match *match, bool is_exact,
                      struct batch *batch)
{
    const struct crash_format *format = match->format;
    struct raw_frame frame = log_frame_of(match, &log->notes, log->placer);
    /* With nothing to hold it against, a bare number is just a number. */
    if (frame.module.kind == MODULE_UNNAMED && frame.module.build_id.size == 0 &&
        frame.kind == NUMBER_ADDRESS && format->condition != IN_BACKTRACE &&
        !placer_program(log->placer))
        return false;
    note_pc(log, &frame,
            is_exact ||
                (format->meaning == MEANS_KERNEL_SYMBOL_OFFSET && format->callers == CALLERS_NONE));
    if (trace_shape_excludes(&log->shape, &frame, match))
        end_trace(log, batch);
    trace_shape_add(&log->shape, &frame, match);

    /* eu-stack gives the build ID of a frame on the line after it. */
    struct held_trace *held = &log->held;
    if (frame.is_restatement && held->frames.count) {
        struct module_claim *claim = &held->frames.items[held->frames.count - 1].module;
        claim->kind = MODULE_FILE;
        claim->build_id = arena_text(&held->copies, frame.module.build_id);
    }
    held_trace_add_frame(held, &frame, text_trim(match->whole));
    return true;
}

/* Acts on the COUNT MATCHES of one line. */
static void interpret(struct log_reader *log, const struct log_line *line,
                      struct crash_match *matches, size_t count, struct batch *batch)
{
    if (log->in_backtrace && line->is_scanned) {
        log->rescanned.all.count = 0;
        crash_scan(log->scanner, text_in(line), true, &log->rescanned);
        matches = log->rescanned.all.items;
        count = log->rescanned.all.count;
    }

    const bool is_exact = log->next_is_exact;
    bool has_frames = false, announces_backtrace = false;
    size_t frame_count = 0;
    log->next_is_exact = false;
    for (struct crash_match *match = matches; count && match < matches + count; match++) {
        const enum crash_meaning meaning = match->format->meaning;
        if (meaning < FIRST_NOTE) {
            has_frames = true;
            frame_count += add_frame(log, match, is_exact && frame_count == 0, batch);
        } else if (meaning == TELLS_INTERRUPTION) {
            log->next_is_exact = true;
        } else {
            end_trace(log, batch);
            announces_backtrace |= meaning == TELLS_BACKTRACE;
            log_notes_take(&log->notes, match, log->placer);
        }
    }
    log->in_backtrace = announces_backtrace || (log->in_backtrace && has_frames);

    struct held_trace *held = &log->held;
    if (frame_count == 0 &&
        !(log->shape.count && line->is_scanned && line_is_within_trace(text_in(line)))) {
        end_trace(log, batch);
        batch_add_line(batch, line->raw, line->text_end);
        return;
    }
    /* A line with several frames is the whole trace, or several. */
    held_trace_add_line(held, line->raw, line->text_end);
    if (frame_count > 1)
        end_trace(log, batch);
    else if (held->lines.count >= MAX_HELD_LINES || held->size >= MAX_HELD_SIZE)
        held_trace_release(held, false, log->placer, batch);
}

static void finish_round(struct log_reader *log, struct batch *batch)
{
    log->part_count = MIN(howmany(log->line_count, LINES_PER_THREAD), PARTS_PER_ROUND);
    pool_for(batch->worker, log->part_count, scan_part, log);
    for (size_t part = 0; part < log->part_count; part++) {
        const struct log_line *limit = first_of_part(log, part + 1);
        size_t first_match = 0;
        for (const struct log_line *line = first_of_part(log, part); line < limit; line++) {
            interpret(log, line,
                      line->match_count ? log->parts[part].all.items + first_match : nullptr,
                      line->match_count, batch);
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
        finish_round(log, batch);
    log->has_taken = true;
}

static double deadline(const struct reader *reader)
{
    const struct log_reader *log = (const struct log_reader *)reader;
    return log->held.lines.count ? log->last_heard + PAUSE : INFINITY;
}

static void end(struct reader *reader, struct batch *batch)
{
    struct log_reader *log = (struct log_reader *)reader;
    finish_round(log, batch);
    if (log->has_taken)
        log->last_heard = clock_seconds();
    log->has_taken = false;
    if (batch->is_last)
        end_trace(log, batch);
    else if (clock_seconds() >= deadline(reader))
        held_trace_release(&log->held, false, log->placer, batch);
    held_trace_keep(&log->held);
}

struct reader *log_reader_create(const struct reader_setup *setup)
{
    struct log_reader *log = xcalloc(1, sizeof *log);
    log->reader = (struct reader){take, .end = end, .deadline = deadline, .batch_size = BATCH_SIZE};
    log->placer = setup->placer;
    log->scanner = crash_scanner_create();
    log_notes_init(&log->notes);
    return &log->reader;
}
