/* --perf: perf script's text, as samples and their frames. */
#include "input/perf/held_lines.h"
#include "input/perf/modules.h"
#include "input/perf/recording.h"
#include "input/perf/sites.h"
#include "input/reader.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
    BATCH_SIZE = 8 * MIB, /* Small enough to be still in the cache when it is printed. */
    MAX_OPEN_LINES = 256,
    MAX_RETAKES = 16,
    /* A sample of the kernel's has room for 8,190 frames. */
    MAX_SAMPLE_LINES = 64 * 1024,
    MAX_SAMPLE_SIZE = 16 * MIB,
};

struct perf_reader {
    struct reader reader;
    struct placer *placer;
    struct messages *messages;
    struct recording recording;
    struct perf_sites sites;
    bool has_text, has_seen_dso;

    /* For a report of stacks, each sample waits until it is whole. For the text, only a header
     * does, and only if the next line must show what it means. */
    bool gives_stacks, chain_follows;
    struct held_lines waiting;

    /* Of the sample that is being taken. */
    const char *source;
    uint64_t line;
    struct frame_setting setting, last_setting; /* For its next frame, and of the one before. */
    uint64_t last_ip;
    const struct perf_site *only_frame; /* If that was on its header. */
    bool has_stack, last_was_inlined;

    /* A frame without a symbol is only as sure as the callers after it. So from the first such
     * frame on, the sample's lines are open: they may be taken back, and taken again. */
    bool is_open;
    uint32_t retakes;
    size_t open_lines;
    struct held_lines taken_back;

    struct arena arena;
    struct buffer held_frame; /* The text of the only frame, for the next batch. */
};

static const struct perf_site *site_for(struct perf_reader *perf, struct text text,
                                        struct frame_digest *digest, bool is_in_chain,
                                        struct batch *batch)
{
    struct frame_setting setting = perf->setting;
    setting.is_in_chain = is_in_chain;
    const struct perf_site *site = perf_site_for(&perf->sites, text, digest, setting, batch);
    perf->has_seen_dso |= site->site.request != NO_REQUEST;
    return site;
}

/* The frame on the line that comes BACK lines before the batch's last, if it is a plain one. */
static struct stack_frame *plain_frame(const struct stacks *stacks, size_t back)
{
    if (back >= stacks->lines.count)
        return nullptr;
    const size_t line = stacks->lines.count - 1 - back, first = stacks_first_frame(stacks, line);
    return first < stacks->lines.items[line].end_frame &&
                   stacks->frames.items[first].role == FRAME_PLAIN
               ? &stacks->frames.items[first]
               : nullptr;
}

/* How many of the batch's last lines are plain frames at one address. */
static size_t count_last_run(const struct stacks *stacks)
{
    size_t count = 0;
    for (const struct stack_frame *frame;
         count < MAX_OPEN_LINES && (frame = plain_frame(stacks, count)) &&
         text_equals(frame->site->address, plain_frame(stacks, 0)->site->address);)
        count++;
    return count;
}

static void add_stack(struct perf_reader *perf, const struct perf_header *header,
                      struct batch *batch)
{
    perf->has_stack = true;
    if (!perf->gives_stacks)
        return;
    const struct perf_task task = header->task;
    batch_add_stack(
        batch,
        &(struct stack_origin){STACK_SAMPLE,
                               "perf",
                               perf->source,
                               perf->line,
                               {task.process >= 0, (uint64_t)task.process},
                               {task.thread >= 0, (uint64_t)task.thread},
                               header->comm,
                               header->event,
                               .event_rank = recording_event_rank(&perf->recording, header->event)},
        header->period);
}

static void take_chain_frame(struct perf_reader *perf, const struct perf_line *line,
                             struct batch *batch)
{
    /* After the frames that are inlined at an address comes the one that they are in. */
    if (perf->last_was_inlined && perf_parse_frame(line->text).ip == perf->last_ip)
        perf->setting = perf->last_setting;
    struct frame_digest *digest =
        line->digest && line->digest->is_frame ? &line->digest->frame : nullptr;
    const struct perf_site *site = site_for(perf, line->text, digest, true, batch);
    if (site->is_inlined && perf->only_frame) {
        batch_add_frame(batch, &perf->only_frame->site, FRAME_REPEATED);
        return;
    }
    /* Where addr2line gives the innermost frame its symbol's name, perf marks all but that one. */
    struct stack_frame *before = site->is_inlined ? plain_frame(&batch->stacks, 0) : nullptr;
    if (before && perf_site_of(before->site)->ip == site->ip)
        before->role = FRAME_EXPANDED;
    const bool is_expanded = perf->last_was_inlined && site->ip == perf->last_ip;

    if (!perf->has_stack)
        add_stack(perf, &(struct perf_header){.task = {NO_TASK, NO_TASK}, .period = 1}, batch);
    batch_add_frame(batch, &site->site,
                    site->is_inlined ? FRAME_INLINED
                    : is_expanded    ? FRAME_EXPANDED
                                     : FRAME_PLAIN);
    perf->last_setting = perf->setting;
    perf->setting.is_in_chain = perf->setting.follows_frame = true;
    if (site->site.request != NO_REQUEST)
        perf->setting.follows_kernel = site->site.kind == CODE_KERNEL;
    perf->last_ip = site->ip;
    perf->last_was_inlined = site->is_inlined;
    batch->stacks.has_inlined_lines |= site->is_inlined;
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
    const bool has_frame = header.frame.size && !(header.may_have_chain && perf->chain_follows);
    perf->setting.task = header.task.process != NO_TASK ? header.task.process : header.task.thread;
    perf->setting.is_in_chain = !has_frame;

    if (header.stands_alone || has_frame || perf->chain_follows)
        add_stack(perf, &header, batch);
    if (has_frame) {
        perf->only_frame = site_for(perf, header.frame, nullptr, false, batch);
        batch_add_frame(batch, &perf->only_frame->site, FRAME_ON_HEADER);
    }
}

static void take_event(struct perf_reader *perf, struct text text)
{
    struct perf_mapping mapping;
    struct raw_mapping raw;
    struct perf_task task, parent;
    if (perf_parse_mapping(text, &mapping)) {
        recording_identify(&perf->recording, &mapping);
        if (perf_mapping_convert(&mapping, &raw))
            placer_map(perf->placer, &raw);
    } else if (perf_parse_fork(text, &task, &parent)) {
        placer_fork(perf->placer, task.process, task.thread, parent.process);
    } else if (perf_parse_exec(text, &task)) {
        placer_exec(perf->placer, task.process);
    }
    perf->only_frame = nullptr;
    perf->is_open = false;
}

/* With -F +srcline, each frame has a second line, and the mark of an inlined one is there. */
static void take_source_line(struct perf_reader *perf, struct text text, struct stacks *stacks)
{
    if (!text_ends_with(text, TEXT(" (inlined)")))
        return;
    perf->last_was_inlined = stacks->has_inlined_lines = true;
    struct stack_frame *frame =
        stacks->frames.count ? &stacks->frames.items[stacks->frames.count - 1] : nullptr;
    if (frame && frame->site->request == NO_REQUEST)
        frame->role = FRAME_INLINED;
}

static struct perf_header header_of(const struct perf_line *line)
{
    return line->digest ? line->digest->header : perf_parse_header(line->text);
}

static inline bool is_chain_frame(const struct perf_line *line, bool in_chain)
{
    if (line->digest && (line->digest->is_frame || !in_chain))
        return line->digest->is_frame;
    return line->is_whole && line->text.size && perf_is_chain_frame(line->text, in_chain);
}

static void take_line(struct perf_reader *perf, const struct perf_line *line, struct batch *batch)
{
    const struct text text = line->text;
    struct text event;
    if (is_chain_frame(line, perf->setting.is_in_chain)) {
        take_chain_frame(perf, line, batch);
    } else if (!line->is_whole || perf_is_comment(text)) {
        perf->is_open &= line->is_whole;
    } else if (text_trim(text).size == 0) {
        end_sample(perf);
    } else if (!line->digest && (event = perf_find_event(text)).size) {
        take_event(perf, event);
        if (perf->recording.path)
            return; /* It was we who asked for it. */
    } else if ((perf->setting.follows_frame || perf->only_frame) && perf_is_source_line(text)) {
        take_source_line(perf, text, &batch->stacks);
    } else {
        start_sample(perf, header_of(line), batch);
    }
    batch_add_line(batch, line->raw, (size_t)(text_end(text) - line->raw.data));
    perf->is_open &= perf->open_lines < MAX_OPEN_LINES;
    perf->open_lines = perf->is_open ? perf->open_lines + 1 : 0;
}

/* Takes the last COUNT lines out of the batch. The first of them has a plain frame. */
static void take_back(struct perf_reader *perf, struct stacks *stacks, size_t count)
{
    stacks->lines.count -= count;
    stacks->frames.count = stacks_first_frame(stacks, stacks->lines.count);
    for (size_t i = 0; i < count; i++) {
        const struct stack_line *line = &stacks->lines.items[stacks->lines.count + i];
        held_lines_add(
            &perf->taken_back,
            (struct perf_line){line->raw, {line->raw.data, line->text_size}, .is_whole = true});
    }
    perf->setting = perf_site_of(stacks->frames.items[stacks->frames.count].site)->setting;
    perf->last_was_inlined = perf->is_open = false;
    perf->open_lines = 0;
}

static void take_again(struct perf_reader *perf, struct batch *batch)
{
    const size_t count = held_lines_release(&perf->taken_back, &batch->arena);
    for (size_t i = 0; i < count; i++)
        take_line(perf, &perf->taken_back.all.items[i], batch);
}

static void take_until_settled(struct perf_reader *perf, const struct perf_line *line,
                               struct batch *batch)
{
    uint64_t reversals = perf->is_open ? placer_reversals(perf->placer) : 0;
    take_line(perf, line, batch);
    while (perf->open_lines > 1 && reversals != placer_reversals(perf->placer) &&
           perf->retakes++ < MAX_RETAKES) {
        reversals = placer_reversals(perf->placer);
        take_back(perf, &batch->stacks, perf->open_lines);
        take_again(perf, batch);
    }
}

/* Whether LINE starts the call chain of the HEADER before it. What is inlined at the header's own
 * frame would come there too. */
static bool starts_chain(const struct perf_line *header, const struct perf_line *line)
{
    return is_chain_frame(line, true) &&
           !(text_ends_with(line->text, TEXT(" (inlined)")) && !is_chain_frame(header, false) &&
             perf_parse_frame(line->text).ip == perf_parse_frame(header_of(header).frame).ip);
}

static bool goes_on_with_sample(const struct perf_line *line)
{
    return is_chain_frame(line, true) || !line->is_whole || perf_is_source_line(line->text) ||
           perf_is_comment(line->text);
}

static bool must_wait(const struct perf_reader *perf, const struct perf_line *line)
{
    if (line->text.size == 0 || is_chain_frame(line, false))
        return line->text.size && perf->gives_stacks;
    const struct perf_header header = header_of(line);
    return header.may_have_chain || (perf->gives_stacks && header.frame.size == 0);
}

static void take_waiting(struct perf_reader *perf, struct batch *batch)
{
    const size_t count = held_lines_release(&perf->waiting, &batch->arena);
    for (size_t i = 0; i < count; i++)
        take_until_settled(perf, &perf->waiting.all.items[i], batch);
    if (perf->gives_stacks)
        end_sample(perf);
    perf->chain_follows = false;
}

static void take(struct reader *reader, const struct line *given, struct batch *batch)
{
    struct perf_reader *perf = (struct perf_reader *)reader;
    const bool is_whole = given->kind == LINE_WHOLE;
    const struct perf_line line = {given->raw, given->text,
                                   is_whole && given->digest ? given->digest->record : nullptr,
                                   is_whole};
    struct held_lines *waiting = &perf->waiting;
    if (waiting->all.count == 1)
        perf->chain_follows = starts_chain(waiting->all.items, &line);
    if (waiting->all.count && perf->gives_stacks && goes_on_with_sample(&line)) {
        if (waiting->all.count < MAX_SAMPLE_LINES && waiting->size < MAX_SAMPLE_SIZE)
            held_lines_add(waiting, line);
        else
            message_error(
                perf->messages,
                "%s:%" PRIu64
                ": a sample is longer than 65,536 lines or 16 MiB, and has lost its outer frames",
                perf->source, perf->line);
        return;
    }
    if (waiting->all.count)
        take_waiting(perf, batch);

    perf->has_text = true;
    perf->source = given->source;
    perf->line = perf->recording.path ? 0 : given->number;
    if (is_whole && must_wait(perf, &line)) {
        held_lines_add(waiting, line);
    } else {
        take_until_settled(perf, &line, batch);
        perf->has_stack = false;
    }
}

static void begin(struct reader *reader, struct batch *batch)
{
    struct perf_reader *perf = (struct perf_reader *)reader;
    perf->sites.known = (struct table){};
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
    if (batch->is_last) {
        take_waiting(perf, batch);
        placer_end_chain(perf->placer);
        if (perf->has_text && !perf->has_seen_dso && !perf->recording.path)
            message_warning(perf->messages,
                            "no frame in the input names its file; give perf script "
                            "the fields ip,sym,symoff,dso");
        return;
    }
    if (perf->only_frame)
        buffer_add(&perf->held_frame, perf->only_frame->text);
    /* Whether a frame has its inlined frames already may depend on the lines after it. */
    const size_t unsettled = MAX(perf->open_lines, count_last_run(&batch->stacks));
    if (!perf->gives_stacks && unsettled)
        take_back(perf, &batch->stacks, unsettled);
    held_lines_keep(&perf->taken_back);
    held_lines_keep(&perf->waiting);
}

static int open_input(struct reader *reader, const char *path)
{
    struct perf_reader *perf = (struct perf_reader *)reader;
    return recording_is_at(path)
               ? recording_open(&perf->recording, path, perf->placer, perf->messages)
               : -1;
}

static void close_input(struct reader *reader)
{
    struct perf_reader *perf = (struct perf_reader *)reader;
    recording_close(&perf->recording);
}

struct reader *perf_reader_create(const struct reader_setup *setup)
{
    struct perf_reader *perf =
        MEMORY_NEW(struct perf_reader,
                   {take, begin, end, open_input, close_input, .batch_size = BATCH_SIZE,
                    perf_digester_create(setup->pool), .needs_text = true},
                   setup->placer, setup->messages, .gives_stacks = setup->wants_stacks,
                   .setting.task = NO_TASK);
    perf->sites = (struct perf_sites){setup->placer, .recording = &perf->recording};
    perf->held_frame.arena = &perf->arena;
    return &perf->reader;
}
