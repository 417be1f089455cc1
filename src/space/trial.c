#include "space/trial.h"

#include "space/fit.h"

enum {
    MAX_ADDRESSES = 4,
    /* Without frame pointers, a chain has some words in it that are no return addresses. */
    STRAYS_TO_REFUTE = 2,
    CALLS_TO_CONFIRM = 8,
};

/* Some distinct addresses that a frame may mean. The count goes on past the room for them. */
struct address_set {
    uint64_t items[MAX_ADDRESSES];
    size_t count;
};

/* One frame, held against one candidate. */
struct trial {
    struct placer *placer;
    const struct raw_frame *frame;
    struct mapping mapping;
    struct load_evidence *evidence;
    const struct module_ref *ref;
    const struct layout *layout;
    uint16_t type;
};

static void add_address(struct address_set *set, uint64_t address)
{
    for (size_t i = 0; i < set->count && i < MAX_ADDRESSES; i++)
        if (set->items[i] == address)
            return;
    if (set->count++ < MAX_ADDRESSES)
        set->items[set->count - 1] = address;
}

static void add_if_code(struct address_set *set, const struct trial *trial, uint64_t address)
{
    if (layout_has_code_at(trial->layout, address))
        add_address(set, address);
}

static void add_offset(struct address_set *set, const struct trial *trial, uint64_t offset)
{
    /* A debug file has lost its offsets, but a mapping that is as long as its code shows them. */
    const struct load *load = trial->mapping.load;
    uint64_t address = 0;
    if (trial->layout->knows_offsets) {
        if (layout_address_of_offset(trial->layout, offset, &address))
            add_if_code(set, trial, address);
    } else if (offset - load->offset < load->size &&
               layout_find_code_pages(trial->layout, load->size, &address) == PAGES_FIT) {
        add_if_code(set, trial, address + offset - load->offset);
    }
}

/* What the IP may mean, going by everything but the symbol. */
static struct address_set by_number(const struct trial *trial)
{
    const struct raw_frame *frame = trial->frame;
    const struct mapping *mapping = &trial->mapping;
    const bool is_mapped = mapping->start < mapping->end;
    struct address_set set = {};
    if (frame->task == KERNEL_TASK) {
        const struct text name = mapping->load->anchor;
        const struct symbol_match *anchor =
            is_mapped && name.size ? module_find_symbols(trial->ref->module, name) : nullptr;
        if (anchor)
            add_if_code(&set, trial, frame->number + mapping->shift + anchor->address);
    } else if (frame->has_file_offset) {
        add_offset(&set, trial, frame->file_offset);
    } else {
        if (is_mapped)
            add_offset(&set, trial, frame->number + mapping->shift);
        if (frame->is_in_chain)
            add_offset(&set, trial, frame->number);
        if (trial->type == ET_EXEC)
            add_if_code(&set, trial, frame->number);
    }
    return set;
}

/* Whether the IP may differ from the address by an amount that nothing has told us. */
static bool may_be_moved(const struct trial *trial)
{
    const struct raw_frame *frame = trial->frame;
    return frame->task == KERNEL_TASK || !trial->layout->knows_offsets ||
           (trial->type == ET_DYN && !frame->has_file_offset &&
            !ref_holds(trial->ref, frame->number));
}

/* Those of SET that lie where the frame's symbol says. */
static struct address_set confirm(const struct address_set *set, const struct symbol_match *match,
                                  const struct raw_frame *frame)
{
    struct address_set confirmed = {};
    for (; match; match = match->next) {
        for (size_t i = 0; i < set->count; i++) {
            const uint64_t offset = set->items[i] - match->address;
            if (frame->has_symbol_offset ? offset == frame->symbol_offset
                                         : offset < match->symbol->size || match->symbol->size == 0)
                add_address(&confirmed, set->items[i]);
        }
    }
    return confirmed;
}

/* Where the symbol alone puts a run-time IP. Functions may share a name, so the LIKELY address, if
 * there is one, breaks ties. */
static struct address_set by_symbol(const struct trial *trial, const struct symbol_match *match,
                                    const uint64_t *likely)
{
    const struct raw_frame *frame = trial->frame;
    /* The sections of a kernel module are moved by less than a page. */
    const uint64_t mask = trial->type == ET_REL ? 0 : IN_PAGE;
    struct address_set set = {};
    for (; match; match = match->next) {
        const struct symbol *symbol = match->symbol;
        const uint64_t offset = frame->has_symbol_offset
                                    ? frame->symbol_offset
                                    : (frame->number - symbol->address) & IN_PAGE;
        const uint64_t address = symbol->address + offset;
        if (frame->has_symbol_offset ? (address ^ frame->number) & mask
                                     : !mask || offset >= symbol->size)
            continue;
        if (likely && address == *likely)
            return (struct address_set){{address}, 1};
        add_address(&set, address);
        if (!frame->has_symbol_offset && symbol->size - offset > SMALLEST_PAGE)
            add_address(&set, address + SMALLEST_PAGE);
    }
    return set;
}

/* perf's demangler is not ours, and spells a few names its own way. Once other frames have
 * borne the file out, it is enough that some symbol starts where the frame says. */
static bool is_borne_out(const struct trial *trial, const struct address_set *set)
{
    const uint64_t start = set->items[0] - trial->frame->symbol_offset;
    return trial->evidence->is_confirmed && trial->frame->has_symbol_offset && set->count == 1 &&
           symbols_next_address(module_symbols(trial->ref->module, trial->placer->worker),
                                start - 1) == start;
}

/* In a large program at a fixed address, a number may do both as an offset and as an address. */
static struct address_set pick_reading(const struct trial *trial, const struct address_set *set)
{
    const struct raw_frame *frame = trial->frame;
    struct address_set picked = {};
    for (size_t i = 0; i < set->count; i++)
        if (trial->evidence->has_chain_bias
                ? set->items[i] == frame->number - trial->evidence->chain_bias
                : frame->is_return &&
                      fit_caller(trial->placer, trial->ref, set->items[i]) == FIT_CALL)
            add_address(&picked, set->items[i]);
    return picked.count ? picked : *set;
}

/* A frame without a symbol has only the code at its callers to be held against. */
static enum verdict check_calls(const struct trial *trial, uint64_t address)
{
    struct load_evidence *evidence = trial->evidence;
    const enum frame_fit fit =
        trial->frame->is_return ? fit_caller(trial->placer, trial->ref, address) : FIT_NO_EVIDENCE;
    evidence->calls |= fit == FIT_CALL ? caller_bit(address) : 0;
    evidence->strays |= fit == MISFIT_CALL ? caller_bit(address) : 0;
    const int calls = __builtin_popcountll(evidence->calls);
    const int strays = __builtin_popcountll(evidence->strays);
    evidence->is_confirmed = calls >= CALLS_TO_CONFIRM;
    if (strays <= calls)
        return fit == MISFIT_CALL ? UNKNOWN : FOUND;
    if (strays >= STRAYS_TO_REFUTE)
        return REFUTED;
    if (fit == MISFIT_CALL)
        evidence->stray_chain = trial->placer->chain_number;
    return evidence->stray_chain == trial->placer->chain_number ? SUSPECT : FOUND;
}

static enum verdict find_address(const struct trial *trial, uint64_t *address)
{
    const struct raw_frame *frame = trial->frame;
    struct load_evidence *evidence = trial->evidence;
    const bool has_build_id = trial->mapping.load->claim.build_id.size;
    struct address_set set = by_number(trial);

    /* Where nothing says how far the file was moved, it is likely to be as far as it was for the
     * last frame of the same process. */
    const bool is_moved = set.count == 0 && may_be_moved(trial);
    const bool has_guess = is_moved && evidence->has_bias && frame->task != NO_TASK;
    const uint64_t guess = frame->number - evidence->bias;

    /* With a build ID, there is nothing left for the symbol to prove. */
    if (frame->name.size && !(has_build_id && set.count == 1)) {
        if (text_ends_with(frame->name, TEXT("@plt")))
            return UNKNOWN;
        const struct symbol_match *match = module_find_symbols(trial->ref->module, frame->name);
        if (!match) {
            set = has_guess ? (struct address_set){{guess}, 1} : set;
            *address = set.items[0];
            return is_borne_out(trial, &set) ? FOUND : STRANGE;
        }
        /* A stale word in a chain may point at data, which perf names too if it has the mapping. */
        if (match->symbol->type == STT_OBJECT && !layout_has_code_at(trial->layout, match->address))
            return UNKNOWN;
        set = is_moved ? by_symbol(trial, match, has_guess ? &guess : nullptr)
                       : confirm(&set, match, frame);
        if (set.count == 0)
            return !frame->has_symbol_offset || has_build_id ? STRANGE : REFUTED;
        evidence->is_confirmed |= frame->has_symbol_offset;
    } else if (has_guess) {
        add_if_code(&set, trial, guess);
    } else if (set.count > 1 && frame->is_in_chain) {
        set = pick_reading(trial, &set);
    }

    if (set.count == 0 && !trial->layout->knows_offsets && frame->task != KERNEL_TASK)
        return NEEDS_OFFSETS;
    /* Where there is nothing to be had of a file, there is no need to doubt it. */
    const struct module *module = trial->ref->module;
    const bool is_in_doubt = frame->name.size == 0 && frame->task != KERNEL_TASK && !has_build_id &&
                             !evidence->is_confirmed &&
                             (module_source_size(module) || module_facts(module)->has_symbol_table);
    if (set.count == 0 && is_in_doubt && !is_moved && !frame->is_return && frame->is_in_chain)
        return REFUTED;
    if (set.count != 1)
        return set.count || is_moved ? AMBIGUOUS : UNKNOWN;
    *address = set.items[0];
    if (is_moved && trial->type != ET_REL) {
        evidence->has_bias = true;
        evidence->bias = frame->number - *address;
    }
    if (trial->type == ET_EXEC && frame->is_in_chain && !frame->has_file_offset &&
        frame->task != KERNEL_TASK) {
        evidence->has_chain_bias = true;
        evidence->chain_bias = frame->number - *address;
    }
    return is_in_doubt ? check_calls(trial, *address) : FOUND;
}

enum verdict hold_trial(struct placer *placer, const struct raw_frame *frame,
                        struct mapping mapping, const struct module_ref *ref,
                        struct load_evidence *evidence, uint64_t *address)
{
    return find_address(&(struct trial){placer, frame, mapping, evidence, ref,
                                        module_layout(ref->binary),
                                        module_facts(ref->module)->type},
                        address);
}
