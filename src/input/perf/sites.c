#include "input/perf/sites.h"

#include "input/perf/modules.h"

static struct placement place_frame(struct perf_site *site, const struct perf_frame *frame,
                                    const struct perf_sites *sites)
{
    const struct frame_setting setting = site->setting;
    struct perf_module module = perf_module_of(frame->dso);
    const bool is_in_kernel = module.kind == CODE_KERNEL;
    /* If perf has found a vmlinux, the frames go by its path, which no mapping has. */
    if (is_in_kernel && module.claim.kind == MODULE_FILE)
        module.claim.build_id = recording_build_id(sites->recording, frame->dso);
    else if (module.claim.kind == MODULE_FILE)
        recording_check_file(sites->recording, frame->dso);
    site->site.kind = module.kind;

    /* The IP is exact where the sample was taken, and where an interrupt came. With --call-graph
     * dwarf perf has taken one off the others already, but two is still in the call. */
    const bool is_exact = !setting.follows_frame || (setting.follows_kernel && !is_in_kernel);
    const struct raw_frame raw = {frame->ip,
                                  NUMBER_SAMPLED,
                                  is_exact ? RETURN_NO : RETURN_YES,
                                  module.claim,
                                  frame->symbol,
                                  .task = is_in_kernel ? KERNEL_TASK : setting.task,
                                  .has_symbol_offset = frame->has_offset,
                                  .symbol_offset = frame->offset,
                                  .has_file_offset = frame->has_file_offset,
                                  .file_offset = frame->file_offset,
                                  .is_in_chain = setting.is_in_chain};
    return place(sites->placer, &raw);
}

static bool is_same(const struct placement *a, const struct request *b)
{
    return a->address == b->address && ref_module(a->ref) == ref_module(b->ref);
}

/* No two settings give the same. */
static uint64_t number_of(struct frame_setting setting)
{
    return (uint32_t)setting.task * 16ULL + (setting.task == NO_TASK) * 8ULL +
           setting.is_in_chain * 4ULL + setting.follows_frame * 2ULL + setting.follows_kernel;
}

static bool is_current(const struct perf_site *site, uint64_t revision)
{
    return site && (site->revision == revision || site->site.request == NO_REQUEST);
}

static const struct perf_site *find_or_add(struct perf_sites *sites, struct text text,
                                           const struct frame_digest *digest,
                                           struct frame_setting setting, struct batch *batch)
{
    /* Equal texts under one key have one setting. */
    const uint64_t key = (digest ? digest->hash : text_hash(text)) + number_of(setting);
    struct perf_site *old = table_find_text(&sites->known, key, text);
    const uint64_t revision = placer_revision(sites->placer);
    if (is_current(old, revision))
        return old;

    const struct perf_frame frame = digest ? digest->frame : perf_parse_frame(text);
    struct perf_site site = {
        text,
        revision,
        frame.ip,
        frame.is_inlined,
        .site = {NO_REQUEST,
                 0,
                 text_between(text.data, text_end(frame.ip_text)),
                 frame.symbol,
                 frame.dso,
                 text_after(frame.label, frame.symbol.size ?: frame.label.size),
                 {frame.label.data, frame.symbol.size ? 0 : frame.label.size},
                 .kind = CODE_NATIVE},
        setting};
    const bool is_asked = frame.dso.size && !frame.is_inlined;
    const struct placement placement =
        is_asked ? place_frame(&site, &frame, sites) : (struct placement){};
    if (old && is_same(&placement, &batch->requests.items[old->site.request])) {
        old->revision = revision;
        return old;
    }
    if (old)
        table_remove(&sites->known, key, old);
    /* The key is compared for every frame, which is quicker if it lies beside its record. */
    site.text = digest ? text : arena_text(&batch->arena, text);
    struct perf_site *kept = arena_copy(&batch->arena, &site, sizeof site);
    batch_add_site(batch, &kept->site, is_asked ? &placement : nullptr);
    return table_add(&sites->known, key, kept, &batch->arena);
}

const struct perf_site *perf_site_for(struct perf_sites *sites, struct text text,
                                      struct frame_digest *digest, struct frame_setting setting,
                                      struct batch *batch)
{
    if (!digest)
        return find_or_add(sites, text, nullptr, setting, batch);
    if (!is_current(digest->last_site, placer_revision(sites->placer)) ||
        number_of(digest->last_site->setting) != number_of(setting))
        digest->last_site = find_or_add(sites, digest->text, digest, setting, batch);
    return digest->last_site;
}
