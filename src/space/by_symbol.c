#include "space/by_symbol.h"

static const struct symbol *find_given(struct module *module, const struct raw_frame *frame,
                                       bool may_demangle, struct worker *worker)
{
    if (!module || !module_prepare(module))
        return NULL;
    const struct symbol_match *first =
        may_demangle ? module_find_symbols_anyhow(module, frame->name)
                     : module_find_symbols(module, frame->name, DEMANGLE_NONE);
    const struct symbol *sized =
        first && frame->has_size
            ? symbol_match_with_size(first, frame->size, module_symbols(module, worker))
            : NULL;
    return sized ?: symbol_match_choose(first, frame->name);
}

struct placement place_by_given_symbol(struct placer *placer, const struct module_ref *ref,
                                       struct space *space, const struct raw_frame *frame,
                                       uint64_t back)
{
    /* Any module's mangled name comes before another's demangled one, which is dearer to try. */
    const size_t count = ref ? 1 : space_count(space);
    for (size_t try = 0; try < 2 * count; try++) {
        const struct module_ref *own = ref ?: space_module(space, try % count);
        const struct symbol *symbol = find_given(own->module, frame, try >= count, placer->worker);
        if (!symbol)
            continue;
        const uint64_t address = symbol->address + frame->number;
        return (struct placement){
            own, address, ref ? address : space_address(space, try % count, address),
            symbol->size && frame->number >= symbol->size + back ? PLACED_OUTSIDE : PLACED};
    }

    /* Any address will do for a file that has changed, which answers for none. */
    const struct module_ref *only = ref ?: space_only_module(space);
    if (only && module_changed_file(only->module))
        return (struct placement){only, only->low + back, .outcome = PLACED};
    return (struct placement){ref, .outcome = NO_SUCH_SYMBOL};
}

struct placement place_by_logged_symbol(struct placer *placer, const struct module_ref *ref,
                                        const struct raw_frame *frame)
{
    struct module *module = ref->module;
    const struct symbol_match *first =
        module_prepare(module) ? module_find_symbols_anyhow(module, frame->name) : NULL;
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
