/* --annotate: the stack frames in any log. A line goes through
 *
 *     parts       on any thread: unwrap undoes colours and quoting, scanner holds each part against
 *                 the rows of patterns that its clues allow, and bare finds mere addresses
 *     this file   in order: notes keeps what frames will need, frames makes them (with path),
 *                 boundary says where a trace ends, and held_trace holds it until then */
#include "base/clock.h"
#include "input/log/bare.h"
#include "input/log/boundary.h"
#include "input/log/frames.h"
#include "input/log/held_trace.h"
#include "input/reader.h"

#include <inttypes.h>
#include <math.h>

enum {
    BATCH_SIZE = 8 * MIB,
    /* An unfinished trace is cut at either of these, or when its writer pauses. */
    MAX_HELD_LINES = 1024,
    MAX_HELD_SIZE = 256 * KIB,
};

static constexpr double PAUSE = 0.5; /* Seconds. */

struct log_reader {
    struct reader reader;
    struct placer *placer;
    struct messages *messages;
    const struct address_rules *rules;
    struct log_notes notes;
    struct arena line_memory;
    bool in_backtrace;
    bool is_history;     /* The next trace is no crash itself. */
    bool next_is_exact;  /* The line before has said so. */
    uint64_t stopped_at; /* The hash of the last frame that was given as the pc; or zero. */

    struct trace_shape shape;
    struct held_trace held;
    bool has_taken; /* Some line, in this batch. */
    double last_heard;
};

/* One line, while it is being read. */
struct log_line {
    const struct line *line;
    struct batch *batch;
    size_t frame_count;
    bool has_gap; /* Since its last frame. */
    bool is_within_trace, announces_backtrace, announces_exact;
};

static void release(struct log_reader *log, bool is_over, struct batch *batch)
{
    const struct trace_state state = {is_over, trace_shape_is_evident(&log->shape)};
    held_trace_release(&log->held, state, log->placer, batch);
}

static void end_trace(struct log_reader *log, struct batch *batch)
{
    if (log->shape.count == 0 && log->held.lines.count == 0)
        return;
    release(log, true, batch);
    log->shape = (struct trace_shape){};
}

/* Some kernels start the trace with the pc again, and so do glog and Redis. */
static void note_pc(struct log_reader *log, struct raw_frame *frame, bool is_pc)
{
    if (frame->kind != NUMBER_SYMBOL_OFFSET && !frame->is_bare && !is_pc)
        return;
    /* What a line seems to say of a bare address's module may differ between the two. */
    const uint64_t hash = frame->kind == NUMBER_RUN_TIME ? frame->number
                          : is_pc || log->stopped_at     ? frame_hash(frame)
                                                         : 1;
    if (is_pc || hash == log->stopped_at) {
        frame->is_return = RETURN_NO;
        log->stopped_at = is_pc ? hash : 0;
    }
}

static void add_frame(struct log_reader *log, struct log_line *at, struct crash_match *match,
                      struct text name, bool is_marked)
{
    const struct crash_format *format = match->format;
    struct held_trace *held = &log->held;
    struct raw_frame frame = log_frame_of(match, &log->notes, log->placer);
    if (log->rules->return_addresses && frame.is_return == RETURN_UNKNOWN)
        frame.is_return = RETURN_YES;
    note_pc(log, &frame,
            log->next_is_exact ||
                (format->callers == CALLERS_NONE &&
                 (format->meaning == MEANS_KERNEL_SYMBOL_OFFSET || format->goes_with_bare)));
    log->next_is_exact = false;
    if (at->has_gap || trace_shape_excludes(&log->shape, &frame, match))
        end_trace(log, at->batch);
    at->has_gap = false;
    if (format->condition == IF_NOT_REFUSED && held_trace_has_refused(held, &frame) &&
        frame.module.build_id.size == 0)
        return;
    /* gdb gives inlined calls no address, and they come with the frame before them anyway. */
    if (format->meaning == MEANS_NAME && log->shape.has_address)
        return;
    if (log->shape.count == 0) {
        const bool is_aside = format->condition == IF_NOT_REFUSED;
        held->origin = (struct stack_origin){STACK_TRACE, format->producer, at->line->source,
                                             at->line->number, .is_aside = is_aside};
        held->weight = !is_aside && !log->is_history;
        log->is_history = false;
    }
    trace_shape_add(&log->shape, &frame, match, is_marked || format->meaning == MEANS_PAST_BASE);

    /* eu-stack gives the build ID of a frame on the line after it. */
    if (frame.is_restatement && held->frames.count) {
        struct module_claim *claim = &held->frames.items[held->frames.count - 1].module;
        claim->kind = MODULE_FILE;
        claim->build_id = arena_text(&held->copies, frame.module.build_id);
    }
    held_trace_add_frame(
        held, frame, (struct frame_label){text_trim(match->whole), name.size ? name : frame.name});
    at->frame_count++;
}

static void take_note(struct log_reader *log, struct log_line *at, const struct crash_match *match)
{
    const enum crash_meaning meaning = match->format->meaning;
    if (meaning == TELLS_INTERRUPTION || meaning == TELLS_SAMPLE)
        log->next_is_exact = at->announces_exact = true;
    if (meaning == TELLS_COUNT && log->held.weight)
        log->held.weight = crash_match_value(match, FIELD_DECIMAL);
    if (meaning != TELLS_INTERRUPTION)
        end_trace(log, at->batch);
    log->is_history |= meaning == TELLS_HISTORY;
    at->announces_backtrace |= crash_announces_backtrace(match->format);
    log_notes_take(&log->notes, match, log->placer);
}

static void take_part(struct log_reader *log, struct log_line *at, const struct log_part *part)
{
    const size_t before = at->frame_count;
    bool is_marked = false;
    for (size_t i = 0; i < part->match_count; i++) {
        struct crash_match *match = &part->matches[i];
        if (match->format->meaning >= FIRST_NOTE) {
            take_note(log, at, match);
            continue;
        }
        const struct text pc = match->fields[FIELD_PC];
        const bool is_bare = match->format == &bare_format;
        is_marked |= is_bare ? at->frame_count == before && bare_is_marked(part->text, match)
                             : match->format->condition == IN_BACKTRACE ||
                                   text_trim(match->whole).size == text_trim(part->text).size;
        add_frame(log, at, match,
                  pc.size && part->match_count == 1 && !match->fields[FIELD_DECIMAL].size
                      ? bare_name_after(text_between(text_end(pc), text_end(part->text)))
                      : TEXT(""),
                  is_marked);
    }
    if (at->frame_count > before)
        return;
    const bool is_within = trace_shape_takes(&log->shape, part);
    at->is_within_trace |= is_within;
    at->has_gap |= !is_within && at->frame_count;
}

static void take_parts(struct log_reader *log, struct log_line *at)
{
    const struct line *line = at->line;
    const struct log_parts *digest = line->digest ? line->digest->record : nullptr;
    const bool matters_anyway = log->in_backtrace || log->shape.count;
    if (line->kind != LINE_WHOLE ||
        !(matters_anyway || (line->digest ? digest != nullptr
                                          : log_may_have_parts(log->reader.digester, line->text))))
        return;
    ARENA_SCOPE(&log->line_memory);
    const struct log_parts parts =
        digest && !log->in_backtrace
            ? *digest
            : log_parts_of(log->reader.digester, line->text, log->in_backtrace, at->batch->worker,
                           &log->line_memory);
    if (parts.is_incomplete)
        message_error(log->messages,
                      "%s:%" PRIu64 ": the line is too intricate to search for frames",
                      line->source, line->number);
    for (size_t i = 0; i < parts.count; i++)
        take_part(log, at, &parts.items[i]);
}

static void take(struct reader *reader, const struct line *line, struct batch *batch)
{
    struct log_reader *log = (struct log_reader *)reader;
    struct held_trace *held = &log->held;
    struct log_line at = {.line = line, batch};
    /* No trace goes on in the next file. */
    if (line->number == 1 && line->kind != LINE_CONTINUATION) {
        end_trace(log, batch);
        log->in_backtrace = log->next_is_exact = log->is_history = false;
    }
    take_parts(log, &at);
    log->has_taken = true;
    log->next_is_exact &= at.announces_exact;
    log->in_backtrace = at.announces_backtrace || (log->in_backtrace && at.frame_count);

    const uint32_t text_size = (uint32_t)(line->raw.size - line_ending(line).size);
    if (log->shape.count == 0 || (at.frame_count == 0 && !at.is_within_trace)) {
        end_trace(log, batch);
        batch_add_line(batch, line->raw, text_size);
        return;
    }
    /* A line with several frames is the whole trace, or several. */
    held_trace_add_line(held, line->raw, text_size);
    if (at.frame_count > 1 || held->origin.is_aside)
        end_trace(log, batch);
    else if (held->lines.count >= MAX_HELD_LINES || held->size >= MAX_HELD_SIZE)
        release(log, false, batch);
}

static double deadline(const struct reader *reader)
{
    const struct log_reader *log = (const struct log_reader *)reader;
    return log->held.lines.count ? log->last_heard + PAUSE : INFINITY;
}

static void begin(struct reader *reader, struct batch *)
{
    log_digester_clear(reader->digester);
}

static void end(struct reader *reader, struct batch *batch)
{
    struct log_reader *log = (struct log_reader *)reader;
    if (log->has_taken)
        log->last_heard = clock_seconds();
    log->has_taken = false;
    if (batch->is_last)
        end_trace(log, batch);
    else if (clock_seconds() >= deadline(reader))
        release(log, false, batch);
    held_trace_keep(&log->held);
}

struct reader *log_reader_create(const struct reader_setup *setup)
{
    struct log_reader *log = MEMORY_NEW(struct log_reader,
                                        {take, begin, end, .deadline = deadline, BATCH_SIZE,
                                         log_digester_create(setup->pool), .needs_text = true},
                                        setup->placer, setup->messages, .rules = setup->rules);
    log_notes_init(&log->notes);
    if (setup->rules->has_load_address)
        placer_set_load_address(setup->placer, setup->rules->load_address);
    return &log->reader;
}
