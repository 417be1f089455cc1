#include "space/place.h"

#include "base/console.h"
#include "find/perf_cache.h"
#include "space/convert.h"
#include "space/run_time.h"
#include "space/sampled.h"
#include "space/threads.h"
#include "space/trace.h"

#include <errno.h>

/* The space of a list's addresses that name no module; null if that is a.out, and it is absent. */
static struct space *default_space(struct placer *placer)
{
    if (placer->chooser.named)
        return placer->chooser.named;
    if (!placer->a_out && retry_is_due(placer->a_out_retry)) {
        const double started = clock_seconds();
        AUTO_FREE char *problem = nullptr;
        placer->a_out = space_open(placer->chooser.catalog,
                                   &(struct space_spec){.executable = "a.out"}, &problem);
        if (problem)
            message_error(placer->messages, "%s; name the binary with -e", problem);
        placer->a_out_retry = retry_after(started);
    }
    return placer->a_out;
}

struct placement place_any(struct placer *placer, const struct raw_frame *frame)
{
    const struct module_claim *claim = &frame->module;
    const uint64_t back = frame->is_return == RETURN_YES;
    struct placement placement =
        frame->kind == NUMBER_SAMPLED ? place_sampled(placer, frame, back)
        : claim->kind == MODULE_UNNAMED
            ? convert_in_space(placer, default_space(placer), frame, back)
            : convert_in_module(placer, claim->pinned ?: choose(&placer->chooser, claim, 0), frame,
                                back);
    if (placement.outcome > PLACED_OUTSIDE)
        placement.address = NO_ADDRESS;
    else if (back)
        placement.address = call_before(placement.ref, placement.address);
    return placement;
}

void place_trace(struct placer *placer, struct raw_frame *frames, size_t count,
                 struct trace_state state, struct placement *placements)
{
    run_time_locate(placer, frames, count, state);
    trace_place(placer, frames, count, state, placements);
}

void placer_set_load_address(struct placer *placer, uint64_t address)
{
    if (!chooser_program(&placer->chooser))
        fatal_usage("with --annotate, --load-address is that of the file of -e");
    placer->load_address = (struct maybe){true, address};
}

thread_vector placer_unwind(struct placer *placer, struct arena *arena)
{
    return threads_unwind(placer, arena);
}

uint32_t placer_address_width(const struct placer *placer)
{
    return space_address_width(placer->chooser.named);
}

void placer_map(struct placer *placer, const struct raw_mapping *mapping)
{
    processes_map(&placer->processes, mapping);
    placer->revision++;
}

void placer_fork(struct placer *placer, int64_t process, int64_t thread, int64_t parent)
{
    processes_fork(&placer->processes, process, thread, parent);
    placer->revision++;
}

void placer_exec(struct placer *placer, int64_t process)
{
    processes_exec(&placer->processes, process);
    placer->revision++;
}

static bool is_file_outside_perf_cache(const struct module_claim *claim)
{
    return claim->kind == MODULE_FILE && !perf_cache_has(claim->build_id);
}

static const char *binary_path(const struct module_ref *ref)
{
    return ref_has_binary(ref) ? module_facts(ref->binary)->path : nullptr;
}

void placer_report_missing_binaries(struct placer *placer, const struct module_claim *claims,
                                    size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_file_outside_perf_cache(&claims[i]))
            continue;
        const struct module_ref *ref = choose(&placer->chooser, &claims[i], 0);
        if (ref->module && !ref_has_binary(ref))
            message_warning(
                placer->messages,
                "%.*s: stacks end there, since perf cannot unwind with a debug file or an index "
                "alone; supply the binary too, stripped or not",
                TEXT_ARGUMENTS(claims[i].name));
    }
}

char *placer_make_perf_cache(struct placer *placer, const struct module_claim *claims, size_t count)
{
    AUTO_FREE struct perf_cache_entry *entries = xcalloc(count, sizeof *entries);
    bool is_needed = false;
    for (size_t i = 0; i < count; i++) {
        const char *path = is_file_outside_perf_cache(&claims[i])
                               ? binary_path(choose(&placer->chooser, &claims[i], 0))
                               : nullptr;
        entries[i] = (struct perf_cache_entry){.id = claims[i].build_id, .path = path};
        is_needed |= path && !text_equals(text_of(path), claims[i].name);
    }
    const struct rehearsal *rehearsal = &placer->chooser.catalog->loader.finder.rehearsal;
    rehearsal->end(rehearsal->context);
    char *cache = is_needed ? perf_cache_make(entries, count) : nullptr;
    if (is_needed && !cache)
        message_error(placer->messages,
                      "cannot make a temporary folder, to show perf the binaries: %s",
                      strerror(errno));
    return cache;
}

uint64_t placer_revision(const struct placer *placer)
{
    return placer->revision;
}

uint64_t placer_reversals(const struct placer *placer)
{
    return placer->reversals;
}

void placer_end_chain(struct placer *placer)
{
    if (placer->doubts.size)
        report_doubts(placer);
    placer->chain_number++;
}

void placer_pin(struct placer *placer, struct module_claim *claim)
{
    if (claim->kind == MODULE_UNNAMED) {
        claim->pinned = chooser_program(&placer->chooser);
        return;
    }
    const struct module_ref *ref = choose(&placer->chooser, claim, 0);
    if (!ref->module)
        return;
    catalog_pin(placer->chooser.catalog, ref->module);
    const struct module_ref pinned = module_ref_of(ref->module, xstrdup(ref->name));
    claim->pinned = xmemdup(&pinned, sizeof pinned, sizeof pinned);
}

void placer_require_section(struct placer *placer, const char *name)
{
    const struct space *space = default_space(placer);
    if (!space)
        exit(EXIT_FAILURE);
    const struct module_ref *only = space_only_module(space);
    if (!only)
        fatal("-j needs exactly one module");
    if (!layout_find_named(module_layout(only->module), text_of(name)))
        fatal("%s: cannot find section '%s'", only->name, name);
}

const struct module_ref *placer_program(const struct placer *placer)
{
    return chooser_program(&placer->chooser);
}

bool placer_has_file(struct placer *placer, struct text path)
{
    return chooser_has_file(&placer->chooser, path);
}

bool placer_names_file(const struct placer *placer, struct text path)
{
    return chooser_names_file(&placer->chooser, text_basename(path));
}
