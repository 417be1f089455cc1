#include "space/fit.h"

#include "space/convert.h"
#include "space/names.h"

uint64_t fit_longest_step_back(const struct module_ref *ref)
{
    return ref->machine == EM_X86_64 || ref->machine == EM_386 ? 1 : 4;
}

/* Whether a call ends at ADDRESS; or if that IS_ADJUSTED, whether it is in one. */
static enum call_end find_call(const struct module_ref *ref, uint64_t address, bool is_adjusted)
{
    enum call_end end = module_call_end(ref->binary, address + is_adjusted);
    for (uint64_t step = 2;
         is_adjusted && end == NO_CALL_ENDS_HERE && step <= fit_longest_step_back(ref); step++)
        if (module_call_end(ref->binary, address + step) == CALL_ENDS_HERE)
            end = CALL_ENDS_HERE;
    return end;
}

const struct symbol *fit_symbol_at(struct placer *placer, const struct module_ref *ref,
                                   uint64_t address)
{
    struct symbol *symbol = nullptr;
    symbols_find_all(module_symbols(ref->module, placer->worker), &address, 1, &symbol,
                     &placer->worker->scratch);
    return symbol;
}

const struct symbol *fit_symbol_starting_at(struct placer *placer, const struct module_ref *ref,
                                            uint64_t address)
{
    const struct symbol *symbol = fit_symbol_at(placer, ref, address);
    return symbol && symbol->address == address ? symbol : nullptr;
}

/* A coroutine's first function returns to the start of another, or just past a nop there. */
static bool is_root(struct placer *placer, const struct module_ref *ref, uint64_t address)
{
    return fit_symbol_starting_at(placer, ref, address) ||
           fit_symbol_starting_at(placer, ref, address - 1);
}

static bool is_trampoline(struct placer *placer, const struct module_ref *ref, uint64_t address,
                          enum call_end end)
{
    const struct symbol *symbol =
        end == CALL_UNKNOWN ? fit_symbol_starting_at(placer, ref, address) : nullptr;
    return (symbol && name_is_trampoline(text_of(symbol->name.text))) ||
           module_returns_from_signal(ref->binary, address);
}

bool fit_returns_to_start(const struct raw_frame *frame, struct placement located)
{
    const struct module_ref *ref = located.ref;
    return frame->kind == NUMBER_SYMBOL_OFFSET && frame->number == 0 && !frame->has_size &&
           located.outcome == PLACED && ref_module(ref) && module_is_sound(ref->binary) &&
           find_call(ref, instruction_address(ref, located.address), false) == CALL_ENDS_HERE;
}

struct fitting fit_frame(struct placer *placer, const struct raw_frame *frame,
                         struct placement located, enum frame_return meaning,
                         enum interruption interruption)
{
    const struct module_ref *ref = located.ref;
    const bool has_symbol = frame->kind == NUMBER_SYMBOL_OFFSET;
    struct fitting fitting = {located, FIT_NO_EVIDENCE, .is_exact = meaning == RETURN_NO};
    if (located.outcome != PLACED || !ref_module(ref)) {
        fitting.fit = located.outcome == CONTRADICTED ? MISFIT_SYMBOL : FIT_NO_EVIDENCE;
        fitting.placement.address = NO_ADDRESS;
        return fitting;
    }
    fitting.fit = has_symbol ? FIT_SYMBOL : FIT_NO_EVIDENCE;
    if (meaning == RETURN_NO || !module_prepare(ref->module) ||
        (ref->binary != ref->module && !module_is_sound(ref->binary)))
        return fitting;

    /* What the processor had, and the byte to look up if that is a return address. */
    const bool is_adjusted = meaning == RETURN_ADJUSTED || meaning == RETURN_LESS_ONE;
    const uint64_t pc = meaning == RETURN_LESS_ONE ? located.address + 1
                        : is_adjusted              ? located.address
                                                   : instruction_address(ref, located.address);
    const uint64_t in_call = is_adjusted ? located.address : call_before(ref, pc);
    uint64_t *address = &fitting.placement.address;
    *address = in_call;

    /* The kernel's traces have stale words in them, and the size of a symbol says enough. */
    if (frame->has_size && has_symbol)
        return fitting;
    if (interruption == INTERRUPTED && meaning != RETURN_YES) {
        *address = pc;
        return fitting;
    }
    const enum call_end end = find_call(ref, is_adjusted ? in_call : pc, is_adjusted);
    if (end == CALL_ENDS_HERE) {
        fitting.fit = has_symbol ? FIT_SYMBOL : FIT_CALL;
    } else if (end != NOT_AFTER_CODE && is_trampoline(placer, ref, pc, end)) {
        fitting.is_trampoline = true;
        fitting.fit = has_symbol ? FIT_SYMBOL : FIT_CALL;
        *address = pc;
    } else if (frame->may_be_exact && end != CALL_UNKNOWN) {
        *address = located.address;
    } else if (end != CALL_UNKNOWN) {
        *address = meaning == RETURN_YES ? in_call : pc;
        fitting.is_exact = interruption && !is_root(placer, ref, pc);
        if (end == NOT_AFTER_CODE || !(interruption || is_root(placer, ref, pc))) {
            fitting.fit = MISFIT_CALL;
            *address = meaning == RETURN_UNLESS_INTERRUPTED ? pc : in_call;
        }
    }
    return fitting;
}

enum frame_fit fit_caller(struct placer *placer, const struct module_ref *ref, uint64_t address)
{
    if (ref->binary != ref->module && !module_is_sound(ref->binary))
        return FIT_NO_EVIDENCE;
    const uint64_t pc = instruction_address(ref, address);
    const enum call_end end = find_call(ref, pc, false);
    if (end == CALL_ENDS_HERE || find_call(ref, address, true) == CALL_ENDS_HERE)
        return FIT_CALL;
    return end == CALL_UNKNOWN || is_root(placer, ref, pc) || is_trampoline(placer, ref, pc, end)
               ? FIT_NO_EVIDENCE
               : MISFIT_CALL;
}

bool fit_text_differs(const struct module_ref *a, const struct module_ref *b)
{
    const struct placed_section *one = layout_find_named(module_layout(a->module), TEXT(".text"));
    const struct placed_section *other = layout_find_named(module_layout(b->module), TEXT(".text"));
    return one && other && (one->start != other->start || one->end != other->end);
}

void fit_warn_if_unchecked(struct placer *placer, const struct module_ref *ref)
{
    if (!ref_has_code(ref))
        message_warning(placer->messages,
                        "%s: is taken on trust, since the input has no build ID and a debug file "
                        "has no code to check; supply its binary too",
                        module_facts(ref->module)->path);
}
