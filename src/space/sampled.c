#include "space/sampled.h"

#include "find/advice.h"
#include "space/fit.h"
#include "space/trial.h"

enum { MAX_DOUBTS_SIZE = 64 * KIB };

/* What has been made of the frames before, in this chain, may no longer hold. */
static void think_again(struct placer *placer)
{
    placer->revision++;
    placer->reversals++;
    path_list_clear(&placer->doubts);
}

static void refute(struct placer *placer, struct load *load, const struct module_ref *ref)
{
    load_refute(load, &module_facts(ref->module)->stamp);
    think_again(placer);
}

static enum verdict try_candidate(struct placer *placer, const struct raw_frame *frame,
                                  struct mapping mapping, const struct module_ref *ref,
                                  uint64_t *address)
{
    struct load *load = mapping.load;
    const struct module_facts *facts = module_facts(ref->module);
    if (load_has_refuted(load, &facts->stamp))
        return REFUTED;
    if (!module_prepare(ref->module))
        return FOUND; /* Any address will do, to count the miss. */

    struct load_evidence *now = &load->evidence;
    const struct load_evidence before = *now;
    if (!load_trusts(load, &facts->stamp))
        *now = (struct load_evidence){.candidate = facts->stamp};
    const enum verdict verdict = hold_trial(placer, frame, mapping, ref, now, address);
    if (verdict == REFUTED)
        refute(placer, load, ref);
    else if (frame->is_return &&
             (now->has_chain_bias != before.has_chain_bias ||
              now->stray_chain != before.stray_chain ||
              (now->stray_chain == placer->chain_number && now->calls != before.calls)))
        think_again(placer);
    placer->revision += now->bias != before.bias || now->has_bias != before.has_bias ||
                        now->chain_bias != before.chain_bias ||
                        now->has_chain_bias != before.has_chain_bias ||
                        now->is_confirmed != before.is_confirmed || now->calls != before.calls ||
                        now->strays != before.strays;
    return verdict;
}

/* Whether a frame that candidate number RANK has is in a later build of the same name too. */
static bool is_rivalled(struct placer *placer, const struct raw_frame *frame,
                        struct mapping mapping, size_t rank)
{
    bool is_shared = false;
    for (const struct module_ref *ref;
         (ref = choose(&placer->chooser, &mapping.load->claim, ++rank))->standing == RIVAL;) {
        if (load_has_refuted(mapping.load, &module_facts(ref->module)->stamp) ||
            !module_prepare(ref->module))
            continue;
        struct load_evidence evidence = {};
        const enum verdict verdict =
            hold_trial(placer, frame, mapping, ref, &evidence, &(uint64_t){});
        if (verdict == REFUTED || evidence.strays)
            refute(placer, mapping.load, ref);
        is_shared |= verdict == FOUND || verdict == AMBIGUOUS || verdict == NEEDS_OFFSETS;
    }
    return is_shared;
}

/* Whether a candidate after number RANK has a call where this frame returns. */
static bool is_bettered(struct placer *placer, const struct raw_frame *frame,
                        struct mapping mapping, size_t rank)
{
    struct load_evidence evidence = {};
    for (const struct module_ref *ref;
         !evidence.calls && (ref = choose(&placer->chooser, &mapping.load->claim, ++rank))->module;)
        if (module_prepare(ref->module))
            hold_trial(placer, frame, mapping, ref, &evidence, &(uint64_t){});
    return evidence.calls;
}

/* A debug file has no code to contradict it. But the next candidate may be another build, whose
 * code the callers bear out. */
static bool is_outvoted(struct placer *placer, const struct raw_frame *frame,
                        struct mapping mapping, size_t rank)
{
    const struct module_claim *claim = &mapping.load->claim;
    struct load_evidence *evidence = &mapping.load->evidence;
    const struct module_ref *ref = choose(&placer->chooser, claim, rank);
    if (frame->name.size || claim->build_id.size || evidence->is_confirmed ||
        evidence->rival_strays || ref_has_code(ref))
        return false;
    const struct module_ref *other = choose(&placer->chooser, claim, rank + 1);
    uint64_t address = 0;
    if (!other->module || !fit_text_differs(ref, other) || !module_prepare(other->module) ||
        hold_trial(placer, frame, mapping, other, &(struct load_evidence){.is_confirmed = true},
                   &address) != FOUND)
        return false;
    const enum frame_fit fit = fit_caller(placer, other, address);
    evidence->rival_calls |= fit == FIT_CALL ? caller_bit(address) : 0;
    evidence->rival_strays |= fit == MISFIT_CALL ? caller_bit(address) : 0;
    return __builtin_popcountll(evidence->rival_calls) >= CALLS_TO_PROVE;
}

/* The caller frees it. */
static char *explanation(struct placer *placer, const struct raw_frame *frame,
                         const struct load *load, enum verdict verdict)
{
    const struct advice advice = advise(&placer->chooser.catalog->loader.finder,
                                        SUPPLY_FILE | SUPPLY_SYMBOLS | SUPPLY_SYSROOT);
    const char *record =
        load->claim.build_id.size ? ""
        : load->is_assumed
            ? "; or use perf record --buildid-mmap and perf script --show-mmap-events"
            : "; or use perf record --buildid-mmap";
    switch (verdict) {
    case AMBIGUOUS:
        return string_format("some frames are left alone, since the text does not say which "
                             "address they mean; give perf script %s",
                             load->is_assumed && !load->size
                                 ? "--show-mmap-events, or the fields ip,sym,symoff,dso"
                                 : "the fields pid,ip,sym,symoff,dso");
    case NEEDS_OFFSETS:
        return string_format("its debug file has lost the file offsets that some frames are given "
                             "in; the binary is needed too: %s%s",
                             advice.text,
                             load->size ? "" : "; or give perf script --show-mmap-events");
    case STRANGE:
        return string_format("has no %.*s where the profile has it, so such frames are left alone; "
                             "if it is another build, %s%s",
                             TEXT_ARGUMENTS(frame->name), advice.text, record);
    case SUSPECT:
        return string_format("has no call where some callers return, so their samples are left "
                             "alone; if it is another build, %s%s",
                             advice.text, record);
    case RIVALLED:
        return string_format("several builds of that name fit some frames, which are left alone; "
                             "supply only the one that ran%s",
                             record);
    default:
        return string_format("no longer matches the profile, so its frames are left alone; the "
                             "build that ran is needed: %s%s",
                             advice.text, record);
    }
}

static void explain(struct placer *placer, const struct raw_frame *frame, const struct load *load,
                    enum verdict verdict)
{
    /* The rest of its chain may yet settle a frame without a symbol. */
    const bool may_wait = frame->name.size == 0 && frame->is_in_chain &&
                          (verdict == AMBIGUOUS || verdict == SUSPECT || verdict == RIVALLED);
    AUTO_FREE char *name = string_format(
        "%.*s",
        TEXT_ARGUMENTS(frame->module.kind == MODULE_KERNEL ? TEXT("vmlinux") : frame->module.name));
    AUTO_FREE char *reason = explanation(placer, frame, load, verdict);
    AUTO_FREE char *message = string_format("%s: %s", name, reason);
    if (may_wait && placer->doubts.size < MAX_DOUBTS_SIZE)
        path_list_add(&placer->doubts, message);
    else if (verdict == STRANGE)
        message_warning_about(placer->messages, name, "%s", message);
    else
        message_warning(placer->messages, "%s", message);
}

void report_doubts(struct placer *placer)
{
    for (const char *message = nullptr; (message = path_list_next(&placer->doubts, message));)
        message_warning(placer->messages, "%s", message);
    path_list_clear(&placer->doubts);
    placer->revision++;
}

struct placement place_sampled(struct placer *placer, const struct raw_frame *frame, uint64_t back)
{
    if (frame->module.kind == MODULE_FILELESS)
        return (struct placement){choose(&placer->chooser, &frame->module, 0), .outcome = UNPLACED};
    const struct mapping mapping =
        processes_load_for(&placer->processes, frame->task, &frame->module, frame->number);
    if (mapping.load->is_ambiguous) {
        message_warning(placer->messages,
                        "%.*s: the profile has several builds of it, and does not say which some "
                        "threads ran; give perf script --show-task-events",
                        TEXT_ARGUMENTS(frame->module.name));
        return (struct placement){.outcome = UNPLACED};
    }

    const struct module_ref *ref = nullptr;
    uint64_t address = 0;
    enum verdict verdict = UNKNOWN;
    for (size_t rank = 0; (ref = choose(&placer->chooser, &mapping.load->claim, rank))->module;
         rank++) {
        address = ref->low + back;
        verdict = try_candidate(placer, frame, mapping, ref, &address);
        if (verdict == FOUND && ref->standing == RIVAL && is_rivalled(placer, frame, mapping, rank))
            verdict = RIVALLED;
        if (frame->is_return &&
            (verdict == SUSPECT ? is_bettered(placer, frame, mapping, rank)
                                : verdict == FOUND && is_outvoted(placer, frame, mapping, rank))) {
            refute(placer, mapping.load, ref);
            verdict = REFUTED;
        }
        if (verdict != REFUTED)
            break;
    }
    if (verdict == FOUND && frame->name.size + mapping.load->claim.build_id.size == 0 &&
        !mapping.load->evidence.is_confirmed)
        fit_warn_if_unchecked(placer, ref);
    /* Without debug information there is no more to say of a frame that has its name. */
    const bool has_source = ref->module && module_source_size(ref->module);
    if (verdict == REFUTED || (verdict > UNKNOWN && (has_source || frame->name.size == 0)))
        explain(placer, frame, mapping.load, verdict);
    return (struct placement){ref, address, address,
                              .outcome = verdict == FOUND ? PLACED : UNPLACED};
}
