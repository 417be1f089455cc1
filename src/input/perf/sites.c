#include "input/perf/sites.h"

#include "input/perf/modules.h"

static struct placement place_frame(struct perf_site *site, const struct perf_frame *frame,
                                    struct placer *placer)
{
    const struct frame_setting setting = site->setting;
    const struct perf_module module = perf_module_of(frame->dso);
    site->is_in_kernel = module.is_in_kernel;

    /* The IP is exact where the sample was taken, and where an interrupt came. With --call-graph
     * dwarf perf has taken one off the others already, but two is still in the call. */
    const bool is_exact =
        !setting.follows_frame || (setting.follows_kernel && !module.is_in_kernel);
    const struct raw_frame raw = {frame->ip,
                                  NUMBER_SAMPLED,
                                  is_exact ? RETURN_NO : RETURN_YES,
                                  module.claim,
                                  frame->symbol,
                                  .task = module.is_in_kernel ? KERNEL_TASK : setting.task,
                                  .has_symbol_offset = frame->has_offset,
                                  .symbol_offset = frame->offset,
                                  .has_file_offset = frame->has_file_offset,
                                  .file_offset = frame->file_offset,
                                  .is_in_chain = setting.is_in_chain};
    return place(placer, &raw);
}

static bool is_same(const struct placement *a, const struct request *b)
{
    return a->address == b->address && ref_module(a->ref) == ref_module(b->ref);
}

const struct perf_site *perf_site_for(struct table *known, struct text text,
                                      struct frame_setting setting, struct placer *placer,
                                      struct batch *batch)
{
    /* No two settings add the same, so equal texts under one key have one setting. */
    const uint64_t key = text_hash(text) + (uint32_t)setting.task * 16ULL +
                         (setting.task == NO_TASK) * 8ULL + setting.is_in_chain * 4ULL +
                         setting.follows_frame * 2ULL + setting.follows_kernel;
    struct perf_site *old = table_find_text(known, key, text);
    const uint64_t revision = placer_revision(placer);
    if (old && (old->revision == revision || old->site.request == NO_REQUEST))
        return old;

    const struct perf_frame frame = perf_parse_frame(text);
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
                 {frame.label.data, frame.symbol.size ? 0 : frame.label.size}},
        setting};
    const bool is_asked = frame.dso.size && !frame.is_inlined;
    const struct placement placement =
        is_asked ? place_frame(&site, &frame, placer) : (struct placement){0};
    if (old && is_same(&placement, &batch->requests.items[old->site.request])) {
        old->revision = revision;
        return old;
    }
    if (old)
        table_remove(known, key, old);
    /* The key is compared for every frame, which is quicker if it lies beside its record. */
    site.text = arena_text(&batch->arena, text);
    struct perf_site *kept = arena_copy(&batch->arena, &site, sizeof site);
    batch_add_site(batch, &kept->site, is_asked ? &placement : NULL);
    return table_add(known, key, kept, &batch->arena);
}
