/* The part of module.h that asks a module about addresses and names. */
#include "module/call_map.h"
#include "module/instructions.h"
#include "module/module.h"
#include "module/signals.h"
#include "module/state.h"

#include <assert.h>
#include <sys/param.h>

static void ask(struct module *module, const struct source_query *query, struct worker *worker)
{
    struct source *source = module->debug->source;
    if (!source) {
        memset(query->locations, 0, query->count * sizeof *query->locations);
        return;
    }
    const size_t swept = (module->is_consumed ? source->methods->consume
                                              : source->methods->locate)(source, query, worker);
    module->loader->units_swept += swept;
    module->units_swept += swept;
}

void module_locate(struct module *module, const struct source_query *query, struct worker *worker)
{
    assert(!module->is_consumed);
    ask(module, query, worker);
}

void module_consume(struct module *module, const struct source_query *query, struct worker *worker)
{
    assert(!module->is_consumed);
    module->is_consumed = true;
    ask(module, query, worker);
}

struct locals module_locals(struct module *module, const struct frame *frame, struct worker *worker)
{
    assert(!module->is_consumed);
    struct source *source = module->debug->source;
    return source->methods->locals ? source->methods->locals(source, frame, worker)
                                   : (struct locals){};
}

struct place module_declaration(struct module *module, uint64_t address, struct worker *worker)
{
    assert(!module->is_consumed);
    struct source *source = module->debug->source;
    if (!source)
        return (struct place){};
    const struct variables all = source->methods->variables(source, worker);
    const size_t passed = COUNT_AT_MOST(all.items, all.count, address);
    return passed && all.items[passed - 1].address == address ? all.items[passed - 1].declaration
                                                              : (struct place){};
}

void module_anticipate(struct module *module)
{
    struct source *source = module->debug->source;
    if (source && source->methods->anticipate)
        source->methods->anticipate(source);
}

bool module_has_read_symbols(const struct module *module)
{
    return module->debug->symbol_table.symbols;
}

const struct symbols *module_symbols(struct module *module, struct worker *worker)
{
    const bool is_first = debug_info_is_index(module->debug) && !module_has_read_symbols(module);
    const struct symbols *symbols = debug_info_symbols(module->debug, worker);
    return is_first && module_report_damage(module) ? debug_info_symbols(module->debug, worker)
                                                    : symbols;
}

void module_name_stubs(struct module *module, const uint64_t *addresses, size_t count,
                       struct symbol **symbols, struct worker *worker)
{
    const struct layout *layout = &module->binary.layout;
    for (size_t i = 0, end = 0; i < count; i = end) {
        const struct placed_section *section = layout_find(layout, addresses[i]);
        end = MAX(i + 1, section ? COUNT_BELOW(addresses, count, section->end) : 0);
        for (size_t at = i; stubs_are_in(section) && at < end; at++)
            symbols[at] =
                stubs_find(debug_info_stubs(module->debug, worker), addresses[at]) ?: symbols[at];
    }
}

const struct symbol_names *module_symbol_names(struct module *module, enum demangling how)
{
    struct worker *worker = module->loader->worker;
    const struct symbols *symbols = module_symbols(module, worker);
    struct debug_info *debug = module->debug;
    if (!debug->symbol_names[how])
        debug->symbol_names[how] = symbol_names_create(symbols, how, &debug->memory, worker);
    return debug->symbol_names[how];
}

const struct symbol_match *module_find_symbols(struct module *module, struct text name)
{
    const struct symbol_match *first = nullptr;
    for (enum demangling how = 0; how < DEMANGLING_COUNT && !first; how++)
        if (symbol_may_read_as(name, how))
            first = symbol_names_find(module_symbol_names(module, how), name);
    return first;
}

struct arena *module_arena(struct module *module, const struct worker *worker)
{
    return shared_arena_part(&module->debug->memory, worker);
}

bool module_relative_address(const struct module *module, uint64_t *address, const char **base)
{
    const struct placed_section *section =
        module->moved_type == ET_REL ? layout_find(&module->binary.layout, *address) : nullptr;
    *base = section ? section->name : "";
    *address -= section ? section->start : module->facts.low;
    return section || module->moved_type == ET_DYN;
}

enum call_end module_call_end(const struct module *module, uint64_t address)
{
    return instructions_call_end(&module->binary, address);
}

const char *module_call_frames_file(struct module *module)
{
    module_leave_index(module);
    const struct image *debug = &module->debug->separate;
    struct image_section section;
    return debug->elf && (image_find_section(debug, ".debug_frame", &section) ||
                          image_find_section(debug, ".zdebug_frame", &section))
               ? debug->path
               : nullptr;
}

struct call_map *module_call_map(struct module *module)
{
    return call_map_of(&module->binary);
}

const uint64_t *module_call_column(struct module *module, uint64_t offset)
{
    return call_map_column(&module->binary, offset);
}

bool module_returns_from_signal(struct module *module, uint64_t address)
{
    return signals_return_to(&module->binary, address);
}
