/* --perf: perf script's text, as samples and their frames. */
#include "base/buffer.h"
#include "base/console.h"
#include "input/perf/modules.h"
#include "input/perf/sites.h"
#include "input/reader.h"

enum {
    BATCH_SIZE = 8 * MIB, /* Small enough to be still in the cache when it is printed. */
    MAX_OPEN_LINES = 256,
    MAX_RETAKES = 16,
};

struct perf_reader {
    struct reader reader;
    struct placer *placer;
    struct messages *messages;
    struct table sites;
    bool has_text, has_seen_dso;

    /* Of the sample that is being read. */
    bool has_stack;
    struct frame_setting setting; /* For its next frame. */
    uint64_t last_ip;
    bool last_was_inlined;
    const struct perf_site *only_frame; /* If that was on its header. */

    /* A frame without a symbol is only as sure as the callers after it. So from the first such
     * frame on, the sample's lines are open: they may be taken back, and taken again. */
    bool is_open;
    size_t open_lines;
    uint32_t retakes;

    /* Copies of the lines that have been taken back, and of what else the next batch needs. */
    struct arena arena;
    struct buffer held_text, held_frame;
    VECTOR(struct stack_line) held_lines;
};

static const struct perf_site *site_for(struct perf_reader *perf, struct text text,
                                        struct frame_digest *digest, bool is_in_chain,
                                        struct batch *batch)
{
    struct frame_setting setting = perf->setting;
    setting.is_in_chain = is_in_chain;
    const struct perf_site *site =
        perf_site_for(&perf->sites, text, digest, setting, perf->placer, batch);
    perf->has_seen_dso |= site->site.request != NO_REQUEST;
    return site;
}

/* The frame on the batch's last line, if that is a plain one; else null. */
static struct stack_frame *last_plain_frame(const struct stacks *stacks)
{
    const size_t lines = stacks->lines.count;
    if (lines == 0 || stacks_first_frame(stacks, lines - 1) == stacks->frames.count)
        return nullptr;
    struct stack_frame *frame = &stacks->frames.items[stacks->frames.count - 1];
    return frame->role == FRAME_PLAIN ? frame : nullptr;
}

static void take_chain_frame(struct perf_reader *perf, struct text text,
                             struct frame_digest *digest, struct batch *batch)
{
    const struct perf_site *site = site_for(perf, text, digest, true, batch);
    if (site->is_inlined && perf->only_frame) {
        batch_add_frame(batch, &perf->only_frame->site, FRAME_REPEATED);
        return;
    }
    /* Where addr2line gives the innermost frame its symbol's name, perf marks all but that one. */
    struct stack_frame *before = site->is_inlined ? last_plain_frame(&batch->stacks) : nullptr;
    if (before && perf_site_of(before->site)->ip == site->ip)
        before->role = FRAME_EXPANDED;
    const bool is_expanded =
        site->is_inlined || (perf->last_was_inlined && site->ip == perf->last_ip);

    if (!perf->has_stack)
        batch_add_stack(batch, (struct stack){.weight = 1});
    batch_add_frame(batch, &site->site, is_expanded ? FRAME_EXPANDED : FRAME_PLAIN);
    perf->has_stack = perf->setting.is_in_chain = perf->setting.follows_frame = true;
    if (site->site.request != NO_REQUEST)
        perf->setting.follows_kernel = site->is_in_kernel;
    perf->last_ip = site->ip;
    perf->last_was_inlined = site->is_inlined;
    perf->only_frame = nullptr;
    perf->is_open |=
        !is_expanded && site->site.request != NO_REQUEST && site->site.symbol.size == 0;
}

static void end_sample(struct perf_reader *perf)
{
    placer_end_chain(perf->placer);
    perf->is_open = false;
    perf->retakes = 0;
    perf->setting = (struct frame_setting){.task = NO_TASK};
    perf->has_stack = perf->last_was_inlined = false;
    perf->only_frame = nullptr;
}

static void start_sample(struct perf_reader *perf, struct perf_header header, struct batch *batch)
{
    end_sample(perf);
    perf->setting.task = header.task;
    perf->setting.is_in_chain = header.frame.size == 0;
    perf->has_stack = true;

    /* Without a task, the line may be any text, and its "event" any word with a colon. */
    const bool is_certain = header.task != NO_TASK;
    text_drop(&header.event, TEXT(":"));
    batch_add_stack(batch, (struct stack){0, is_certain, header.period, header.comm,
                                          .event = is_certain ? header.event : TEXT("")});
    if (header.frame.size) {
        perf->only_frame = site_for(perf, header.frame, nullptr, false, batch);
        batch_add_frame(batch, &perf->only_frame->site, FRAME_ON_HEADER);
    }
}

static void take_event(struct perf_reader *perf, struct text text)
{
    struct perf_mapping mapping;
    struct raw_mapping raw;
    struct perf_task task, parent;
    if (perf_parse_mapping(text, &mapping) && perf_mapping_convert(&mapping, &raw))
        placer_map(perf->placer, &raw);
    else if (perf_parse_fork(text, &task, &parent))
        placer_fork(perf->placer, task.process, task.thread, parent.process);
    else if (perf_parse_exec(text, &task))
        placer_exec(perf->placer, task.process);
}

/* With -F +srcline, each frame has a second line, and the mark of an inlined one is there. */
static bool is_source_line(const struct perf_reader *perf, struct text text)
{
    return (perf->setting.follows_frame || perf->only_frame) && text.size > 2 &&
           text_starts_with(text, TEXT("  ")) && !is_blank(text.data[2]);
}

static void take_other(struct perf_reader *perf, struct text text, const struct perf_digest *digest,
                       struct batch *batch)
{
    const struct text event = digest ? TEXT("") : perf_find_event(text);
    if (event.size) {
        take_event(perf, event);
        perf->only_frame = nullptr;
        perf->is_open = false;
        return;
    }
    const struct perf_header header = digest ? digest->header : perf_parse_header(text);
    if (!header.is_recognised && header.frame.size == 0 && is_source_line(perf, text))
        perf->last_was_inlined |= text_ends_with(text, TEXT(" (inlined)"));
    else
        start_sample(perf, header, batch);
}

static bool is_comment(struct text text)
{
    return text_take(&text, TEXT("#")) && (text.size == 0 || is_blank(text.data[0]));
}

/* Takes the last COUNT lines out of the batch. The first of them has a plain frame. */
static void take_back(struct perf_reader *perf, struct stacks *stacks, size_t count)
{
    stacks->lines.count -= count;
    stacks->frames.count = stacks_first_frame(stacks, stacks->lines.count);
    for (size_t i = 0; i < count; i++) {
        const struct stack_line *line = &stacks->lines.items[stacks->lines.count + i];
        buffer_add(&perf->held_text, line->raw);
        VECTOR_PUSH(&perf->arena, &perf->held_lines, *line);
    }
    perf->setting = perf_site_of(stacks->frames.items[stacks->frames.count].site)->setting;
    perf->last_was_inlined = perf->is_open = false;
    perf->open_lines = 0;
}

static void take_line(struct perf_reader *perf, const struct line *line, struct batch *batch)
{
    const struct text text = line->text;
    struct perf_digest *digest = line->digest ? line->digest->record : nullptr;
    if (line->kind == LINE_WHOLE && digest && digest->is_frame) {
        take_chain_frame(perf, text, &digest->frame, batch);
    } else if (line->kind == LINE_WHOLE && !is_comment(text)) {
        if (perf_is_chain_frame(text, perf->setting.is_in_chain))
            take_chain_frame(perf, text, nullptr, batch);
        else if (text_trim(text).size)
            take_other(perf, text, digest, batch);
        else
            end_sample(perf);
    }
    batch_add_line(batch, line->raw, line->raw.size - line_ending(line).size);
    perf->is_open &= line->kind == LINE_WHOLE && perf->open_lines < MAX_OPEN_LINES;
    perf->open_lines = perf->is_open ? perf->open_lines + 1 : 0;
}

static void take_again(struct perf_reader *perf, struct batch *batch)
{
    const char *next = arena_text(&batch->arena, buffer_text(&perf->held_text)).data;
    for (size_t i = 0; i < perf->held_lines.count; i++) {
        const struct stack_line *held = &perf->held_lines.items[i];
        take_line(perf,
                  &(struct line){.raw = {next, held->raw.size}, .text = {next, held->text_size}},
                  batch);
        next += held->raw.size;
    }
    perf->held_text.count = perf->held_lines.count = 0;
}

static void take(struct reader *reader, const struct line *line, struct batch *batch)
{
    struct perf_reader *perf = (struct perf_reader *)reader;
    perf->has_text = true;
    uint64_t reversals = perf->is_open ? placer_reversals(perf->placer) : 0;
    take_line(perf, line, batch);
    while (perf->open_lines > 1 && reversals != placer_reversals(perf->placer) &&
           perf->retakes++ < MAX_RETAKES) {
        reversals = placer_reversals(perf->placer);
        take_back(perf, &batch->stacks, perf->open_lines);
        take_again(perf, batch);
    }
}

static void begin(struct reader *reader, struct batch *batch)
{
    struct perf_reader *perf = (struct perf_reader *)reader;
    perf->sites = (struct table){};
    perf_digester_clear(reader->digester);
    if (perf->held_frame.count)
        perf->only_frame = site_for(perf, arena_text(&batch->arena, buffer_text(&perf->held_frame)),
                                    nullptr, false, batch);
    perf->held_frame.count = 0;
    take_again(perf, batch);
}

static void end(struct reader *reader, struct batch *batch)
{
    struct perf_reader *perf = (struct perf_reader *)reader;
    if (perf->only_frame)
        buffer_add(&perf->held_frame, perf->only_frame->text);
    if (batch->is_last) {
        placer_end_chain(perf->placer);
        if (perf->has_text && !perf->has_seen_dso)
            message_warning(perf->messages,
                            "no frame in the input names its file; give perf script "
                            "the fields ip,sym,symoff,dso");
    } else if (perf->is_open || last_plain_frame(&batch->stacks)) {
        /* Whether a frame has its inlined frames already may depend on the line after it. */
        take_back(perf, &batch->stacks, perf->open_lines ?: 1);
    }
}

struct reader *perf_reader_create(const struct reader_setup *setup)
{
    struct perf_reader *perf = MEMORY_NEW(struct perf_reader,
                                          {take, begin, end, .batch_size = BATCH_SIZE,
                                           perf_digester_create(setup->pool), .needs_text = true},
                                          setup->placer, setup->messages, .setting.task = NO_TASK);
    perf->held_text.arena = perf->held_frame.arena = &perf->arena;
    return &perf->reader;
}
