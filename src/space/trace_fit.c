#include "space/trace_fit.h"

#include "space/convert.h"
#include "space/names.h"

/* So many calls show that a stray last frame is one that the unwinder made up. */
enum { CALLS_TO_EXCUSE = 2 };

size_t trace_frame_before(const struct trace *trace, size_t index)
{
    while (index > 0 && trace->frames[index - 1].is_restatement)
        index--;
    return index - 1;
}

/* The frame's own module may be absent, or another build, and then only its company can tell: it is
 * a lone frame of the C library, between two others. */
enum interruption trace_ends_handler(const struct trace *trace, size_t index)
{
    const struct raw_frame *frame = &trace->frames[index];
    const struct step *step = &trace->steps[index];
    const struct placement *placement = &step->fitting.placement;
    if (name_is_trampoline(frame->name) || (step->is_fitted && step->fitting.is_trampoline))
        return INTERRUPTED;
    if (frame->is_return == RETURN_NO || (step->is_fitted && placement->outcome == PLACED &&
                                          ref_holds(placement->ref, placement->address)))
        return NOT_INTERRUPTED;
    if (frame->module.name.size == 0)
        return MAYBE_INTERRUPTED;
    const size_t handler = trace_frame_before(trace, index);
    if (frame->name.size || !claim_may_have_trampoline(&frame->module) ||
        (handler != NO_FRAME && claims_share_name(&trace->frames[handler].module, &frame->module)))
        return NOT_INTERRUPTED;
    /* A trampoline is a function, and so is aligned, as a return address seldom is. */
    const bool is_aligned = (frame->number + (frame->is_return == RETURN_LESS_ONE)) % 16 == 0;
    return is_aligned || frame->module.kind == MODULE_FILELESS ? INTERRUPTED : MAYBE_INTERRUPTED;
}

/* The outermost frame is in the code at the entry point. That is all that a debug file can be held
 * to. */
static bool misses_entry(const struct trace *trace, size_t index)
{
    const struct placement *own = &trace->steps[index].fitting.placement;
    if (!trace->frames[index].is_outermost || own->outcome != PLACED || !ref_module(own->ref) ||
        ref_has_code(own->ref) || !module_prepare(own->ref->module))
        return false;
    const uint64_t entry = instruction_address(own->ref, module_facts(own->ref->module)->entry);
    const struct symbol *start = fit_symbol_starting_at(trace->placer, own->ref, entry);
    return start && start->size && own->address - entry >= start->size;
}

void trace_fit_frame(struct trace *trace, size_t index, struct placement located,
                     enum frame_return meaning)
{
    const struct raw_frame *frame = &trace->frames[index];
    struct step *step = &trace->steps[index];
    const size_t last = trace_frame_before(trace, index);
    const struct raw_frame *earlier = last == NO_FRAME ? nullptr : &trace->frames[last];
    step->is_fitted = true;

    /* Recursion repeats a frame, and so does eu-stack for each inlined call: no new evidence. */
    if (earlier && trace->steps[last].is_fitted && earlier->number == frame->number &&
        earlier->kind == frame->kind && frame->kind != NUMBER_SYMBOL_OFFSET &&
        meaning == RETURN_UNLESS_INTERRUPTED &&
        trace->steps[last].fitting.placement.ref == located.ref) {
        step->fitting = trace->steps[last].fitting;
        step->fitting.fit = FIT_NO_EVIDENCE;
        return;
    }
    enum interruption interruption =
        earlier ? trace_ends_handler(trace, last) : trace->placer->interruption_at_cut;
    /* With no code to go by, it is left to the alignment of what may be a trampoline. */
    if (earlier && interruption == MAYBE_INTERRUPTED && frame->module.pinned &&
        earlier->number % 16 == 0 && !module_call_map(located.ref->binary))
        interruption = INTERRUPTED;
    if (earlier && interruption == NOT_INTERRUPTED && fit_returns_to_start(frame, located))
        meaning = RETURN_YES;
    step->fitting = fit_frame(trace->placer, frame, located, meaning, interruption);
    if (misses_entry(trace, index))
        step->fitting.fit = MISFIT_CALL;
}

static struct placement locate(const struct trace *trace, const struct module_ref *ref,
                               const struct raw_frame *frame)
{
    struct placement located = convert_in_module(trace->placer, ref, frame, frame_step_back(frame));
    /* Chromium writes as the sanitizers do, but counts from the start even of a fixed program. */
    if (ref_module(ref) && frame->kind == NUMBER_ADDRESS && frame->module.name.size &&
        frame->number < ref->low && module_facts(ref->module)->type == ET_EXEC)
        located.address += ref->low;
    /* A bare number may be any module's; and of a file that can move, nothing says where to. */
    const bool is_bare = frame->module.name.size == 0 && frame->kind != NUMBER_SYMBOL_OFFSET;
    if (ref_module(ref) &&
        ((is_bare && !ref_holds(ref, located.address)) ||
         (frame->kind == NUMBER_RUN_TIME && module_facts(ref->module)->type != ET_EXEC)))
        located.outcome = frame->kind == NUMBER_RUN_TIME ? NOT_A_FRAME : UNPLACED;
    return located;
}

/* Fits GROUP to the candidate REF, with GUESS as the meaning of frames that do not say. */
static struct score fit_as(struct trace *trace, const struct claim_group *group,
                           const struct module_ref *ref, enum frame_return guess)
{
    struct score score = {};
    for (size_t i = group->first; i != NO_FRAME; i = trace->steps[i].next) {
        const struct raw_frame *frame = &trace->frames[i];
        trace_fit_frame(trace, i, locate(trace, ref, frame),
                        frame->is_return == RETURN_UNKNOWN ? guess : frame->is_return);
        struct fitting *fitting = &trace->steps[i].fitting;
        score.placed += fitting->placement.outcome == PLACED;
        score.calls += fitting->fit == FIT_CALL;
        score.symbols += fitting->fit == FIT_SYMBOL;
        if (fitting->fit < MISFIT_CALL)
            continue;
        /* Without debug information the root of a coroutine is not to be known either. */
        const bool is_stray = fitting->fit == MISFIT_CALL && i + 1 == trace->count &&
                              !frame->is_outermost &&
                              (score.calls + score.symbols >= CALLS_TO_EXCUSE ||
                               module_source_size(ref->module) == 0);
        if (is_stray && group->claim->build_id.size == 0) {
            fitting->placement = (struct placement){ref, NO_ADDRESS, .outcome = UNPLACED};
        } else if (!score.misfit) {
            score.misfit = frame;
            score.is_symbol_misfit = fitting->fit == MISFIT_SYMBOL;
        }
    }
    return score;
}

/* seastar takes one off each address, and printf does not. The text is the same; the code
 * is not. */
struct score trace_fit_group(struct trace *trace, const struct claim_group *group,
                             const struct module_ref *ref)
{
    const struct score adjusted = fit_as(trace, group, ref, RETURN_LESS_ONE);
    if (trace->frames[group->first].is_return != RETURN_UNKNOWN ||
        (adjusted.calls && !adjusted.misfit))
        return adjusted;
    const struct score plain = fit_as(trace, group, ref, RETURN_UNLESS_INTERRUPTED);
    return plain.calls > adjusted.calls ? plain : fit_as(trace, group, ref, RETURN_LESS_ONE);
}
