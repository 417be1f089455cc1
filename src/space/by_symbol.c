#include "space/by_symbol.h"

static const struct symbol *find_given(struct module *module, const struct raw_frame *frame,
                                       enum demangling how, struct worker *worker)
{
    if (!module || !module_prepare(module))
        return NULL;
    const struct symbol_match *first =
        symbol_names_find(module_symbol_names(module, how), frame->name);
    const struct symbol *sized =
        first && frame->has_size
            ? symbol_match_with_size(first, frame->size, module_symbols(module, worker))
            : NULL;
    return sized ?: symbol_match_choose(first, frame->name);
}

static struct placement at_symbol(const struct module_ref *ref, const struct symbol *symbol,
                                  const struct raw_frame *frame, uint64_t back)
{
    const uint64_t address = symbol->address + frame->number;
    const bool is_outside = symbol->size && frame->number >= symbol->size + back;
    return (struct placement){ref, address, address, is_outside ? PLACED_OUTSIDE : PLACED};
}

struct placement place_by_given_symbol(struct placer *placer, const struct module_ref *ref,
                                       const struct raw_frame *frame, uint64_t back)
{
    for (enum demangling how = 0; how < DEMANGLING_COUNT; how++) {
        const struct symbol *symbol = symbol_may_read_as(frame->name, how)
                                          ? find_given(ref->module, frame, how, placer->worker)
                                          : NULL;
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
    const struct symbol_match *first =
        module_prepare(module) ? module_find_symbols(module, frame->name) : NULL;
    const struct symbol *found =
        first && frame->has_size
            ? symbol_match_with_size(first, frame->size, module_symbols(module, placer->worker))
            : NULL;

    /* The pc tells apart functions that share a name, and shows up another build. */
    for (const struct symbol_match *match = first; match && frame->has_pc; match = match->next)
        if (((match->address + frame->number) ^ frame->pc) % (IN_PAGE + 1) == 0 &&
            (!found || found->is_local))
            found = match->symbol;
    const char *path = module_facts(module)->path;
    if (first && !found)
        message_warning_about(
            placer->messages, path,
            "%s: its %.*s is not the one in the log, so it is probably another build", path,
            TEXT_ARGUMENTS(frame->name));
    return (struct placement){ref, found ? found->address + frame->number : 0,
                              .outcome = found ? PLACED : UNPLACED};
}
