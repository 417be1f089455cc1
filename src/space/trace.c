#include "space/trace.h"

#include "find/advice.h"
#include "space/convert.h"
#include "space/names.h"
#include "space/trace_fit.h"

enum { LOWEST_PROGRAM = 0x8000 };

/* What the part of the trace before a cut showed of CLAIM; null if there was none. */
static struct load *evidence_for(const struct trace *trace, const struct module_claim *claim)
{
    struct mappings *evidence = &trace->placer->trace_evidence;
    struct load *load = mappings_called(evidence, claim);
    if (!load && !trace->is_over) {
        mappings_name(evidence, load = load_create(claim, TEXT("")));
        load_release(load);
    }
    return load;
}

static bool is_accepted(const struct module_ref *ref, const struct score *score,
                        const struct load *earlier)
{
    const bool was_accepted = earlier && load_trusts(earlier, &module_facts(ref->module)->stamp);
    return !score->misfit &&
           (was_accepted ||
            (ref->standing == STRANGER ? score->symbols || score->calls >= CALLS_TO_PROVE
                                       : score->placed > 0));
}

static void explain(const struct trace *trace, const struct module_ref *ref,
                    const struct score *score)
{
    const struct finder *finder = &trace->placer->chooser.catalog->loader.finder;
    const char *path = module_facts(ref->module)->path;
    const struct advice advice = advise(finder, SUPPLY_FILE | SUPPLY_SYMBOLS | SUPPLY_SYSROOT);
    AUTO_FREE char *reason =
        !score->misfit ? string_format("it and another build of that name both fit a trace")
        : score->is_symbol_misfit ? string_format("its %.*s is not the one in the log",
                                                  TEXT_ARGUMENTS(score->misfit->name))
                                  : string_format("it has no call where a trace returns to");
    message_warning_about(
        finder->messages, path,
        "%s: %s, so those frames are left alone; the build that ran is needed: %s", path, reason,
        advice.text);
}

/* Whether the debug file REF has other functions than the BINARY that GROUP has just been fitted
 * to. If that has no symbols there, only the size of the code can tell. */
static bool differs(const struct trace *trace, const struct claim_group *group,
                    const struct module_ref *ref, const struct module_ref *binary)
{
    if (!module_facts(binary->module)->has_symbol_table)
        return fit_text_differs(ref, binary);
    for (size_t i = group->first; i != NO_FRAME; i = trace->steps[i].next) {
        const uint64_t address = trace->steps[i].fitting.placement.address;
        const struct symbol *own = fit_symbol_at(trace->placer, ref, address);
        const struct symbol *other = fit_symbol_at(trace->placer, binary, address);
        if (own && other && (own->address != other->address || own->size != other->size))
            return true;
    }
    return false;
}

/* A debug file has no code to contradict it. But a later candidate may have code that the trace
 * bears out, and be another build. */
static bool is_outvoted(struct trace *trace, const struct claim_group *group, size_t rank)
{
    const struct module_ref *ref = choose(&trace->placer->chooser, group->claim, rank), *other;
    if (ref_has_code(ref) || ref->is_relocatable || ref->standing == STRANGER ||
        !module_prepare(ref->module))
        return false;
    while ((other = choose(&trace->placer->chooser, group->claim, ++rank))->module) {
        const struct score score = trace_fit_group(trace, group, other);
        if (!score.misfit && score.calls >= CALLS_TO_PROVE && differs(trace, group, ref, other))
            return true;
    }
    trace_fit_group(trace, group, ref);
    return false;
}

/* Whether a later candidate of the same standing as number RANK fits too. */
static bool is_rivalled(struct trace *trace, const struct claim_group *group, size_t rank)
{
    const struct module_ref *ref = nullptr;
    while ((ref = choose(&trace->placer->chooser, group->claim, ++rank))->standing == RIVAL) {
        const struct score score = trace_fit_group(trace, group, ref);
        if (is_accepted(ref, &score, nullptr))
            return true;
    }
    return false;
}

static void judge_group(struct trace *trace, const struct claim_group *group)
{
    struct chooser *chooser = &trace->placer->chooser;
    const struct module_ref *ref = choose(chooser, group->claim, 0), *refuted = nullptr;
    struct load *earlier = evidence_for(trace, group->claim);
    struct score refutation = {};
    for (size_t rank = 0; ref->module; ref = choose(chooser, group->claim, ++rank)) {
        const struct file_stamp *stamp = &module_facts(ref->module)->stamp;
        if (earlier && load_has_refuted(earlier, stamp))
            continue;
        const struct score score = trace_fit_group(trace, group, ref);
        if (group->claim->build_id.size)
            return;
        const bool fits = is_accepted(ref, &score, earlier) && !is_outvoted(trace, group, rank);
        const bool is_ambiguous = fits && ref->standing == RIVAL && is_rivalled(trace, group, rank);
        if (fits && !is_ambiguous) {
            if (ref->standing == RIVAL)
                trace_fit_group(trace, group, ref);
            if (earlier)
                earlier->evidence.candidate = *stamp;
            if (score.symbols == 0)
                fit_warn_if_unchecked(trace->placer, ref);
            return;
        }
        if (earlier && score.misfit)
            load_refute(earlier, stamp);
        if (is_ambiguous || (!refuted && ref->standing != STRANGER && score.misfit)) {
            refuted = ref;
            refutation = score;
        }
        if (is_ambiguous)
            break;
    }
    if (refuted)
        explain(trace, refuted, &refutation);

    static const struct module_ref mismatch = {.miss = MISS_BUILD_ID_MISMATCH};
    for (size_t i = group->first; i != NO_FRAME; i = trace->steps[i].next) {
        struct step *step = &trace->steps[i];
        const bool is_none = step->is_fitted && step->fitting.placement.outcome == NOT_A_FRAME;
        *step = (struct step){{.placement = {ref->module ? &mismatch : ref, NO_ADDRESS,
                                             .outcome = is_none ? NOT_A_FRAME : UNPLACED}},
                              step->next,
                              true};
    }
}

/* Much that is no frame looks like a run-time address, so its module is not worth a message. */
static bool is_plausible(struct chooser *chooser, const struct raw_frame *frame)
{
    const struct text name = frame->module.name;
    if (name.size == 0)
        return chooser->programs.count > 0;
    for (size_t i = 0; i < chooser->programs.count; i++) {
        const struct module_ref *program = chooser->programs.items[i];
        if (program->low && ref_holds(program, frame->number))
            return true;
    }
    return (text_find(name, TEXT("/")) && frame->number >= LOWEST_PROGRAM) ||
           chooser_can_find(chooser, &frame->module);
}

/* Fits a frame whose module is not for the trace to choose. Returns false for any other. */
static bool fit_settled(struct trace *trace, size_t index)
{
    struct placer *placer = trace->placer;
    const struct raw_frame *frame = &trace->frames[index];
    struct space *named = placer->chooser.named;
    struct placement located = {.outcome = NOT_A_FRAME};
    if (frame->kind == NUMBER_NONE)
        located.outcome = UNPLACED;
    else if (frame->module.pinned)
        located = convert_in_module(placer, frame->module.pinned, frame, frame_step_back(frame));
    else if (frame->is_bare || (trace->has_lost_bare && frame->kind == NUMBER_RUN_TIME))
        located.outcome = NOT_A_FRAME;
    else if (frame->kind == NUMBER_MAPPED)
        located = convert_in_mapping(placer, frame, frame_step_back(frame));
    else if (frame->kind == NUMBER_RUN_TIME && named && !space_only_module(named))
        located = convert_in_space(placer, named, frame, frame_step_back(frame));
    else if (frame->kind != NUMBER_RUN_TIME || is_plausible(&placer->chooser, frame))
        return false;
    trace_fit_frame(trace, index, located, frame->is_return);
    return true;
}

typedef VECTOR(struct claim_group *) group_vector;

static group_vector form_groups(struct trace *trace, struct arena *scratch)
{
    group_vector groups = {};
    struct table by_name = {};
    for (size_t i = 0; i < trace->count; i++) {
        const struct module_claim *claim = &trace->frames[i].module;
        trace->steps[i] = (struct step){.next = NO_FRAME};
        if (trace->frames[i].is_restatement || fit_settled(trace, i))
            continue;
        const uint64_t hash = text_hash(claim->name) + claim->kind;
        struct claim_group *group = table_find_text(&by_name, hash, claim->name);
        if (group && text_equals(group->claim->build_id, claim->build_id)) {
            group->last = trace->steps[group->last].next = i;
            continue;
        }
        if (group)
            table_remove(&by_name, hash, group);
        group = ARENA_NEW(scratch, struct claim_group, claim->name, claim, i, i);
        VECTOR_PUSH(scratch, &groups, group);
        table_add(&by_name, hash, group, scratch);
    }
    return groups;
}

/* A restatement is needed only if the frame before it has come to nothing. */
static void judge_restatement(struct trace *trace, size_t index)
{
    const struct placement *stated = index ? &trace->steps[index - 1].fitting.placement : nullptr;
    if (stated && stated->outcome == PLACED && ref_module(stated->ref))
        trace->steps[index].fitting.placement.outcome = NOT_A_FRAME;
    else
        judge_group(trace,
                    &(struct claim_group){.claim = &trace->frames[index].module, index, index});
}

static bool has_lost_bare(const struct raw_frame *frames, size_t count)
{
    bool has_bare = false, has_found = false;
    for (size_t i = 0; i < count; i++) {
        has_bare |= frames[i].is_bare;
        has_found |= frames[i].module.pinned != nullptr;
    }
    return has_bare && !has_found;
}

static bool is_interrupted(const struct trace *trace, size_t index)
{
    const size_t last = trace_frame_before(trace, index);
    return last != NO_FRAME &&
           (trace->steps[index].fitting.is_exact || trace_ends_handler(trace, last) == INTERRUPTED);
}

/* In what has proved to be a trace, a number that is in no known module is a frame all the same. */
static void conclude(const struct trace *trace, bool is_evident, struct placement *placements)
{
    bool has_frames = false, has_run_time = false;
    for (size_t i = 0; i < trace->count; i++)
        has_frames |= trace->steps[i].fitting.placement.outcome != NOT_A_FRAME;
    for (size_t i = 0; i < trace->count; i++) {
        const struct raw_frame *frame = &trace->frames[i];
        struct placement *placement = &placements[i];
        *placement = trace->steps[i].fitting.placement;
        if (frame->is_restatement)
            continue;
        has_run_time |= frame->kind == NUMBER_RUN_TIME && frame->module.name.size == 0;
        if (placement->outcome == NOT_A_FRAME && (has_frames || is_evident))
            *placement = (struct placement){.outcome = UNPLACED};
        if (!ref_module(placement->ref))
            placement->address = frame->kind == NUMBER_SYMBOL_OFFSET || frame->kind == NUMBER_NONE
                                     ? NO_ADDRESS
                                     : frame->number;
        placement->is_interrupted = is_interrupted(trace, i);
    }
    if (is_evident && has_run_time && !has_frames)
        message_warning(
            trace->placer->messages,
            trace->placer->chooser.named
                ? "a trace of bare addresses is left alone, since it does not prove to be "
                  "of the files that are named; see -e or --load-address"
                : "a trace of bare addresses is left alone; name its program with -e");
}

void trace_place(struct placer *placer, const struct raw_frame *frames, size_t count,
                 struct trace_state state, struct placement *placements)
{
    const bool is_over = state.is_over;
    struct arena *scratch = &placer->worker->scratch;
    ARENA_SCOPE(scratch);
    struct trace trace = {placer, frames,  ARENA_ARRAY(scratch, struct step, count),
                          count,  is_over, state.is_evident && has_lost_bare(frames, count)};
    const group_vector groups = form_groups(&trace, scratch);

    /* The C library goes first, since its trampolines decide what the frames after them mean. */
    for (int is_late = 0; is_late < 2; is_late++)
        for (size_t i = 0; i < groups.count; i++)
            if (claim_may_have_trampoline(groups.items[i]->claim) != is_late)
                judge_group(&trace, groups.items[i]);
    for (size_t i = 0; i < count; i++)
        if (frames[i].is_restatement)
            judge_restatement(&trace, i);
    conclude(&trace, state.is_evident, placements);

    const size_t last = trace_frame_before(&trace, count);
    if (is_over)
        mappings_clear(&placer->trace_evidence);
    if (is_over || last != NO_FRAME)
        placer->interruption_at_cut = is_over ? NOT_INTERRUPTED : trace_ends_handler(&trace, last);
}
