#include "space/by_symbol.h"

static const struct symbol *find_given(struct module *module, const struct raw_frame *frame,
                                       enum demangling how, struct worker *worker)
{
    if (!module || !module_prepare(module))
        return nullptr;
    const struct symbol_match *first =
        symbol_names_find(module_symbol_names(module, how), frame->name);
    const struct symbol *sized =
        first && frame->has_size
            ? symbol_match_with_size(first, frame->size, module_symbols(module, worker))
            : nullptr;
    return sized ?: symbol_match_choose(first, frame->name);
}

static struct placement at_symbol(const struct module_ref *ref, const struct symbol *symbol,
                                  const struct raw_frame *frame, uint64_t back)
{
    const uint64_t address = symbol->address + frame->number;
    const bool is_outside = symbol->size && frame->number >= symbol->size + back;
    return (struct placement){ref, address, address,
                              .outcome = is_outside ? PLACED_OUTSIDE : PLACED};
}

struct placement place_by_given_symbol(struct placer *placer, const struct module_ref *ref,
                                       const struct raw_frame *frame, uint64_t back)
{
    for (enum demangling how = 0; how < DEMANGLING_COUNT; how++) {
        const struct symbol *symbol = symbol_may_read_as(frame->name, how)
                                          ? find_given(ref->module, frame, how, placer->worker)
                                          : nullptr;
        if (symbol)
            return at_symbol(ref, symbol, frame, back);
    }
    /* Any address will do for a file that has changed, which answers for none. */
    if (module_changed_file(ref->module))
        return (struct placement){ref, ref->low + back, .outcome = PLACED};
    return (struct placement){ref, .outcome = NO_SUCH_SYMBOL};
}

struct placement place_by_symbol_in_space(struct placer *placer, struct space *space,
                                          const struct raw_frame *frame, uint64_t back)
{
    const size_t count = space_count(space);
    for (enum demangling how = 0; how < DEMANGLING_COUNT; how++) {
        if (!symbol_may_read_as(frame->name, how))
            continue;
        for (size_t i = space_first_with_symbol(space, frame->name, how); i < count; i++) {
            const struct module_ref *ref = space_module(space, i);
            const struct symbol *symbol = find_given(ref->module, frame, how, placer->worker);
            if (!symbol)
                continue;
            struct placement placement = at_symbol(ref, symbol, frame, back);
            placement.shown = space_address(space, i, placement.address);
            return placement;
        }
    }
    return (struct placement){.outcome = NO_SUCH_SYMBOL};
}

struct placement place_by_logged_symbol(struct placer *placer, const struct module_ref *ref,
                                        const struct raw_frame *frame)
{
    struct module *module = ref->module;
    if (!module_prepare(module))
        return (struct placement){ref, ref->low + 1, .outcome = PLACED};
    const struct symbol_match *first = module_find_symbols(module, frame->name);
    const struct symbol *found =
        first && frame->has_size
            ? symbol_match_with_size(first, frame->size, module_symbols(module, placer->worker))
            : nullptr;

    const uint64_t in_page = ref->machine == EM_ARM ? IN_PAGE - 1 : IN_PAGE; /* The Thumb bit. */
    /* The pc tells apart functions that share a name, and shows up another build. */
    for (const struct symbol_match *match = first; match && frame->has_pc; match = match->next)
        if ((((match->address + frame->number) ^ frame->pc) & in_page) == 0 &&
            (!found || found->is_local))
            found = match->symbol;
    if (first && !first->next && !frame->has_size && !frame->has_pc)
        found = first->symbol;
    if (found)
        return (struct placement){ref, found->address + frame->number, .outcome = PLACED};

    /* A name that is absent may be another module's, unless the frame says whose it is. The kernel
     * has names that no file does. */
    const bool should_have = frame->module.kind == MODULE_FILE && frame->module.name.size &&
                             !module_changed_file(module) &&
                             module_symbols(module, placer->worker)->count;
    return (struct placement){
        ref, .outcome = (first && (frame->has_size || frame->has_pc)) || should_have ? CONTRADICTED
                                                                                     : UNPLACED};
}
