#include "filter/perf_script.h"

#include "filter/perf_address.h"

/* Small enough to be still in the cache when it is printed. */
enum { BATCH_SIZE = 8 * MIB };

static void say_ambiguous(struct perf_script *script)
{
    if (!script->has_said_ambiguous)
        report_warning(
            "some frames are left alone, since the text does not say which address they mean; "
            "give perf script --show-mmap-events, or the fields ip,sym,symoff,dso");
    script->has_said_ambiguous = true;
}

/* Whether the IP is where the sample was taken, or where an interrupt came. */
static bool is_exact(const struct perf_site *site)
{
    return !site->follows_frame || (site->follows_kernel && !site->binary->is_kernel);
}

/* Points the site's request at its address. Returns false if its binary has changed. */
static bool locate(struct perf_script *script, struct perf_site *site, struct request *request)
{
    struct perf_binary *binary = site->binary;
    struct module *module = perf_binary_module(&script->binaries, binary);
    *request = (struct request){.ref = binary->ref, .address = UINT64_MAX};
    site->is_settled = true;
    if (!module)
        return true;
    module_prepare(module);
    if (!module->dwarf) {
        request->address = module->low; /* Any will do, to count the miss. */
        return true;
    }

    uint64_t address = 0;
    switch (perf_find_address(binary, &site->frame, site->pid, site->in_chain, &address)) {
    case PERF_FOUND:
        /* With --call-graph dwarf perf has taken one off already; two is still in the call. */
        request->address = address - !is_exact(site);
        break;
    case PERF_UNKNOWN:
        break;
    case PERF_AMBIGUOUS:
        site->is_settled = false;
        say_ambiguous(script);
        break;
    case PERF_STRANGE:
        if (!binary->is_reported)
            report_warning(
                "%s: has no %.*s where the profile has it, so such frames are left alone; if it "
                "has been "
                "rebuilt, use perf record --buildid-mmap and perf script --show-mmap-events",
                binary->name, TEXT_ARGUMENTS(site->frame.symbol));
        binary->is_reported = true;
        break;
    case PERF_CONTRADICTION:
        perf_binary_discredit(&script->binaries, binary);
        return false;
    }
    return true;
}

/* Frames that agreed with a discredited binary did so by chance: locate them again. */
static void locate_all_of(struct perf_script *script, const struct perf_binary *binary,
                          struct batch *batch)
{
    for (size_t i = 0; i < script->sites.count;) {
        struct perf_site *site = script->sites.items[i];
        const bool stands = site->binary != binary || site->request == NO_REQUEST ||
                            locate(script, site, &batch->requests.items[site->request]);
        i = stands ? i + 1 : 0;
    }
}

static void request_site(struct perf_script *script, struct perf_site *site, struct batch *batch)
{
    if (site->request == NO_REQUEST)
        site->request = batch_add(batch, (struct request){0});
    if (!locate(script, site, &batch->requests.items[site->request]))
        locate_all_of(script, site->binary, batch);
}

static struct perf_site *site_for(struct perf_script *script, struct text text, bool in_chain,
                                  struct batch *batch)
{
    const uint64_t key = text_hash(text) + (uint64_t)script->pid * 8 + in_chain * 4ULL +
                         script->follows_frame * 2ULL + script->follows_kernel;
    struct perf_site *site = table_find(&script->sites_by_text, key);
    if (site && site->is_settled && text_equals(site->text, text))
        return site;

    const bool is_first = !site;
    site = ARENA_NEW(&batch->arena, struct perf_site, text, script->pid, in_chain,
                     script->follows_frame, script->follows_kernel, perf_parse_frame(text),
                     .request = NO_REQUEST, .is_settled = true);
    VECTOR_PUSH(&batch->arena, &script->sites, site);
    if (is_first)
        table_add(&script->sites_by_text, key, site, &batch->arena);
    if (site->frame.dso.size && !site->frame.is_inlined) {
        site->binary = perf_binaries_find(&script->binaries, site->frame.dso);
        script->has_seen_dso = true;
        request_site(script, site, batch);
    }
    return site;
}

static void take_chain_frame(struct perf_script *script, struct text text, struct perf_line *line,
                             struct batch *batch)
{
    line->site = site_for(script, text, true, batch);
    const struct perf_frame *frame = &line->site->frame;
    if (script->last_sample.count && frame->is_inlined) {
        const struct text sample = {
            arena_copy(&batch->arena, script->last_sample.items, script->last_sample.count),
            script->last_sample.count};
        line->kind = PERF_SAMPLE_INLINE;
        line->site = site_for(script, sample, false, batch);
        return;
    }
    /* Where addr2line gives the innermost frame its symbol's name, perf marks all but that one. */
    struct perf_line *before =
        script->lines.count ? &script->lines.items[script->lines.count - 1] : NULL;
    if (frame->is_inlined && before && before->kind == PERF_FRAME &&
        before->site->frame.ip == frame->ip)
        before->kind = PERF_EXPANDED_FRAME;
    const bool is_expanded =
        frame->is_inlined || (script->last_was_inlined && frame->ip == script->last_ip);
    line->kind = is_expanded ? PERF_EXPANDED_FRAME : PERF_FRAME;
    script->in_chain = script->follows_frame = true;
    script->follows_kernel =
        line->site->binary ? line->site->binary->is_kernel : script->follows_kernel;
    script->last_ip = frame->ip;
    script->last_was_inlined = frame->is_inlined;
    script->last_sample.count = 0;
}

static void start_sample(struct perf_script *script, int64_t pid, bool in_chain)
{
    script->pid = pid;
    script->in_chain = in_chain;
    script->follows_frame = script->follows_kernel = script->last_was_inlined = false;
    script->last_sample.count = 0;
}

/* With -F +srcline, each frame has a second line, and the mark of an inlined one is there. */
static bool is_source_line(const struct perf_script *script, struct text text)
{
    return (script->follows_frame || script->last_sample.count) && text.size > 2 &&
           text_starts_with(text, TEXT("  ")) && !is_blank(text.data[2]);
}

static void take_other(struct perf_script *script, struct text text, struct perf_line *line,
                       struct batch *batch)
{
    struct perf_mapping mapping;
    if (text_find(text, TEXT("PERF_RECORD_"))) {
        if (perf_parse_mapping(text, &mapping))
            perf_binaries_map(&script->binaries, &mapping);
        return;
    }
    const struct perf_header header = perf_parse_header(text);
    if (!header.is_recognised && header.frame.size == 0 && is_source_line(script, text)) {
        script->last_was_inlined |= text_ends_with(text, TEXT(" (inlined)"));
        return;
    }
    start_sample(script, header.pid, header.frame.size == 0);
    line->kind = header.frame.size ? PERF_SAMPLE : PERF_HEADER;
    if (header.frame.size) {
        line->site = site_for(script, header.frame, false, batch);
        buffer_add(&script->last_sample, header.frame);
    }
}

static bool is_comment(struct text text)
{
    return text_take(&text, TEXT("#")) && (text.size == 0 || is_blank(text.data[0]));
}

static void take_line(struct perf_script *script, const struct line *input, struct batch *batch)
{
    struct perf_line line = {input->raw, NULL,
                             (uint32_t)(input->raw.size - line_ending(input).size), PERF_OTHER};
    const struct text text = input->text;
    if (input->kind != LINE_WHOLE || is_comment(text)) {
        line.kind = PERF_OTHER;
    } else if (perf_is_chain_frame(text, script->in_chain)) {
        take_chain_frame(script, text, &line, batch);
    } else if (text_trim(text).size) {
        take_other(script, text, &line, batch);
    } else {
        line.kind = PERF_BLANK;
        start_sample(script, PERF_NO_PID, false);
    }
    VECTOR_PUSH(&batch->arena, &script->lines, line);
}

/* Whether a frame has its inlined frames already may depend on the line after it.
 * So a frame that ends a batch is taken back, and starts the next. */
static void hold_back(struct perf_script *script)
{
    const struct perf_line *line =
        script->lines.count ? &script->lines.items[script->lines.count - 1] : NULL;
    if (!line || line->kind != PERF_FRAME)
        return;
    buffer_add(&script->held, line->raw);
    script->held_text_size = line->text_size;
    script->follows_frame = line->site->follows_frame;
    script->follows_kernel = line->site->follows_kernel;
    script->lines.count--;
}

static void open_batch(struct perf_script *script, struct batch *batch)
{
    if (!script->is_sealed)
        return;
    script->lines = (typeof(script->lines)){0};
    script->sites = (typeof(script->sites)){0};
    script->sites_by_text = (struct table){0};
    script->is_sealed = false;
    if (script->held.count) {
        const struct text raw = {VECTOR_COPY(&batch->arena, &script->held), script->held.count};
        take_line(script, &(struct line){.raw = raw, .text = {raw.data, script->held_text_size}},
                  batch);
        script->held.count = 0;
    }
}

static void take(struct filter *filter, const struct line *line, struct batch *batch)
{
    struct perf_script *script = (struct perf_script *)filter;
    if (line->number == 1 && text_starts_with(line->text, TEXT("PERFILE2")))
        report_fatal("%s: is a recording; give it to perf script --no-inline first", line->source);
    open_batch(script, batch);
    take_line(script, line, batch);
    script->has_text = true;
}

static size_t seal(struct filter *filter, struct batch *batch, bool is_last)
{
    struct perf_script *script = (struct perf_script *)filter;
    open_batch(script, batch);
    script->batch_arena = &batch->arena;
    script->is_sealed = true;
    if (!is_last)
        hold_back(script);
    else if (script->has_text && !script->has_seen_dso)
        report_warning(
            "no frame in the input names its file; give perf script the fields ip,sym,symoff,dso");
    return script->lines.count;
}

void perf_script_init(struct perf_script *script, struct catalog *catalog)
{
    *script = (struct perf_script){.filter = {take, seal, .batch_size = BATCH_SIZE},
                                   .binaries.kernel.catalog = catalog,
                                   .pid = PERF_NO_PID,
                                   .held.arena = &catalog->context->worker->lasting,
                                   .last_sample.arena = &catalog->context->worker->lasting};
    kernel_assume_running(&script->binaries.kernel);
}

struct answer perf_site_answer(const struct batch *batch, const struct perf_site *site)
{
    const bool is_asked = site->request != NO_REQUEST;
    return batch_answer(batch,
                        is_asked ? &batch->requests.items[site->request] : &(struct request){0});
}
