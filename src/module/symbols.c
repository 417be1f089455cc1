#include "module/symbols.h"

#include "frame/demangle.h"

#include <ctype.h>
#include <sys/param.h>

/* Positions in `sorted` count from 1, so that 0 can mean none. */
struct symbol_entry {
    uint64_t address, end;
    uint32_t symbol;
    uint32_t outlasted_by; /* The nearest position before this one with a later end. */
};

struct symbols *symbols_index(struct symbol *all, size_t count, const struct layout *layout,
                              struct arena *home, struct arena *scratch)
{
    struct symbols *symbols = ARENA_NEW(home, struct symbols, all, count, .layout = layout);
    ARENA_SCOPE(scratch);
    struct pair *order = ARENA_ARRAY(scratch, struct pair, symbols->count);
    for (size_t i = 0; i < symbols->count; i++)
        order[i] = (struct pair){symbols->all[i].address, i};
    sort_pairs(order, symbols->count, scratch);

    struct symbol_entry *sorted = ARENA_ARRAY(home, struct symbol_entry, symbols->count + 1);
    sorted[0] = (struct symbol_entry){};
    for (uint32_t at = 1; at <= symbols->count; at++) {
        const struct pair next = order[at - 1];
        const uint64_t end = next.key + MIN(symbols->all[next.value].size, UINT64_MAX - next.key);
        uint32_t before = at - 1;
        while (before && sorted[before].end <= end)
            before = sorted[before].outlasted_by;
        sorted[at] = (struct symbol_entry){next.key, end, (uint32_t)next.value, before};
    }
    symbols->sorted = sorted;
    return symbols;
}

/* The position of the last symbol at or below ADDRESS. */
static size_t position_of(const struct symbols *symbols, uint64_t address)
{
    return COUNT_AT_MOST(symbols->sorted + 1, symbols->count, address);
}

const struct symbol *symbols_find_indirect(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *best = nullptr;
    for (size_t position = position_of(symbols, address);
         position && symbols->sorted[position].address == address; position--) {
        const struct symbol *symbol = &symbols->all[symbols->sorted[position].symbol];
        if (symbol->type == STT_GNU_IFUNC && (!best || symbol->strength >= best->strength))
            best = symbol;
    }
    return best;
}

uint64_t symbols_next_address(const struct symbols *symbols, uint64_t address)
{
    const size_t position = position_of(symbols, address);
    return position < symbols->count ? symbols->sorted[position + 1].address : UINT64_MAX;
}

uint64_t symbols_next_in_kallsyms(const struct symbols *symbols, uint64_t address)
{
    for (size_t position = position_of(symbols, address) + 1; position <= symbols->count;
         position++) {
        const struct symbol *symbol = &symbols->all[symbols->sorted[position].symbol];
        const char *name = symbol->name.text;
        if (symbol->has_section && name[0] != '$' && strncmp(name, "L0", 2) != 0)
            return symbol->address;
    }
    return UINT64_MAX;
}

/* Whether SYMBOL displaces BEST, which came before it in the table. Both cover the address. */
static bool displaces(const struct symbol *symbol, const struct symbol *best)
{
    if (!best || symbol->is_local != best->is_local)
        return !best || best->is_local;
    return symbol->address > best->address || symbol->strength > best->strength ||
           (symbol->address == best->address && symbol->size < best->size &&
            symbol->strength >= best->strength);
}

/* The best of the symbols that cover ADDRESS, or null. Lowers *UNTIL to where one of
 * them ends, and raises *FLOOR to the last end of any symbol up to POSITION. */
static struct symbol *best_covering(const struct symbols *symbols, size_t position,
                                    uint64_t address, uint64_t *until, uint64_t *floor,
                                    struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    VECTOR(struct pair) covering = {};
    while (position) {
        const struct symbol_entry *entry = &symbols->sorted[position];
        *floor = MAX(*floor, entry->end);
        if (entry->end > address) {
            *until = MIN(*until, entry->end);
            VECTOR_PUSH(scratch, &covering, (struct pair){entry->symbol, 0});
        }
        position = entry->end > address ? position - 1 : entry->outlasted_by;
    }
    sort_pairs(covering.items, covering.count, scratch);
    struct symbol *best = nullptr;
    for (size_t i = 0; i < covering.count; i++)
        if (displaces(&symbols->all[covering.items[i].key], best))
            best = &symbols->all[covering.items[i].key];
    return best;
}

/* The last sizeless symbol at POSITION's address that can stand for ADDRESS. */
static struct symbol *last_label(const struct symbols *symbols, size_t position, uint64_t address,
                                 bool is_local)
{
    const uint64_t start = symbols->sorted[position].address;
    for (; position && symbols->sorted[position].address == start; position--) {
        struct symbol *symbol = &symbols->all[symbols->sorted[position].symbol];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes `all` for null.
        if (symbol->size == 0 && symbol->is_local == is_local &&
            (start == address ||
             (symbol->has_section &&
              layout_find(symbols->layout, start) == layout_find(symbols->layout, address))))
            return symbol;
    }
    return nullptr;
}

/* The symbol for ADDRESS, or null. Sets *UNTIL to an address below which it is the same. */
static struct symbol *find(const struct symbols *symbols, uint64_t address, uint64_t *until,
                           struct arena *scratch)
{
    const size_t position = position_of(symbols, address);
    const uint64_t start = symbols->sorted[position].address;
    *until = position < symbols->count ? symbols->sorted[position + 1].address : UINT64_MAX;
    uint64_t floor = 0;
    struct symbol *sized = best_covering(symbols, position, address, until, &floor, scratch);
    if (sized && !sized->is_local)
        return sized;

    /* A global label exactly at the address hides all the local symbols. */
    struct symbol *label =
        start == address ? last_label(symbols, position, address, false) : nullptr;
    if (label || (!sized && start == floor && position))
        *until = address; /* Labels also depend on sections. */
    if (label || sized || start < floor)
        return label ?: sized;
    return last_label(symbols, position, address, true)
               ?: last_label(symbols, position, address, false);
}

void symbols_find_all(const struct symbols *symbols, const uint64_t *addresses, size_t count,
                      struct symbol **found, struct arena *scratch)
{
    uint64_t until = 0;
    for (size_t i = 0; i < count; i++)
        found[i] =
            addresses[i] < until ? found[i - 1] : find(symbols, addresses[i], &until, scratch);
}

struct symbol *symbols_find_sized(const struct symbols *symbols, uint64_t address,
                                  struct arena *scratch)
{
    return best_covering(symbols, position_of(symbols, address), address, &(uint64_t){},
                         &(uint64_t){}, scratch);
}

struct pair *symbols_list_spans(const struct symbols *symbols, size_t *count, struct arena *home,
                                struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    const struct layout *layout = symbols->layout;
    struct pair *edges =
        ARENA_ARRAY(scratch, struct pair, 2 * (symbols->count + layout->section_count));
    size_t edge_count = 0;
    for (const struct symbol_entry *entry = symbols->sorted + 1;
         entry <= symbols->sorted + symbols->count; entry++) {
        edges[edge_count++].key = entry->address;
        edges[edge_count++].key = MAX(entry->end, entry->address + 1);
    }
    for (size_t i = 0; i < layout->section_count; i++) {
        edges[edge_count++].key = layout->sections[i].start;
        edges[edge_count++].key = layout->sections[i].end + 1;
    }
    sort_pairs(edges, edge_count, scratch);

    *count = 0;
    for (size_t i = 0; i < edge_count; i++) {
        if (i + 1 < edge_count && edges[i + 1].key == edges[i].key)
            continue;
        const struct symbol *symbol = find(symbols, edges[i].key, &(uint64_t){}, scratch);
        const uint64_t value = symbol ? (uint64_t)(symbol - symbols->all) + 1 : 0;
        if (value != (*count ? edges[*count - 1].value : 0))
            edges[(*count)++] = (struct pair){edges[i].key, value};
    }
    return arena_copy(home, edges, *count * sizeof *edges);
}

static bool is_inside_symbol(const struct symbols *symbols, uint64_t address)
{
    return address > 0 && symbols->sorted[position_of(symbols, address - 1)].end > address;
}

/* Whether SYMBOL is that of FUNCTION, or of a part or a clone of it, such as work.cold. */
static bool is_symbol_of(const struct symbol *symbol, const struct function_names *function,
                         struct arena *scratch)
{
    struct text rest = text_of(symbol->name.text);
    if (text_take(&rest, text_of(function->linkage ?: function->plain)) &&
        (rest.size == 0 || strchr(".@", rest.data[0])))
        return true;
    if (function->linkage)
        return false;

    /* GCC gives no linkage name to what only its own unit can call. The demangler spells template
     * arguments in its own way. */
    ARENA_SCOPE(scratch);
    struct buffer demangled = {.arena = scratch};
    const struct text name = {function->plain, strcspn(function->plain, "< ")};
    if (!demangle(&demangled, symbol->name.text, DEMANGLE_BARE))
        return false;
    buffer_add_char(&demangled, '\0');
    for (const char *at = demangled.items; name.size && (at = text_find(text_of(at), name)); at++)
        if ((at == demangled.items || at[-1] == ':') && !isalnum((uint8_t)at[name.size]) &&
            !strchr("_:", at[name.size] ?: ' '))
            return true;
    return false;
}

/* Real code neither starts nor ends in the middle of a function. And at address 0, where
 * tombstones are, it takes more: with no symbol of code there, as where a vector table is, or with
 * only another function's, the range is not what is there. */
enum code_fit symbols_fit(const struct symbols *symbols, struct range range,
                          const struct function_names *function, struct arena *scratch)
{
    if (symbols->count == 0)
        return FIT_POSSIBLE;
    enum code_fit fit = FIT_NONE;
    const bool is_named = function && (function->linkage || function->plain);
    const bool ends_well = !is_inside_symbol(symbols, range.end);
    const struct placed_section *section = layout_find(symbols->layout, range.start);
    const bool ends_at_edge =
        section && (range.end == section->end ||
                    symbols->sorted[position_of(symbols, range.end)].address == range.end);
    for (size_t position = position_of(symbols, range.start);
         position && symbols->sorted[position].address == range.start; position--) {
        const struct symbol *symbol = &symbols->all[symbols->sorted[position].symbol];
        const bool has_size = symbol->size == range.end - range.start;
        const bool may_start =
            ends_well && section && range.end <= section->end && (!function || symbol->size == 0);
        if (!symbol->has_section || symbol->type == STT_OBJECT || !(has_size || may_start))
            continue;
        if (!is_named)
            fit =
                MIN(fit, has_size || (range.start == 0 && ends_at_edge) ? FIT_EXACT : FIT_POSSIBLE);
        else if (is_symbol_of(symbol, function, scratch))
            fit = MIN(fit, symbol->strength == STRENGTH_WEAK ? FIT_WEAK_NAME : FIT_NAME);
    }
    const bool is_clear = range.start > 0 && ends_well && !is_inside_symbol(symbols, range.start);
    return is_clear ? MIN(fit, FIT_POSSIBLE) : fit;
}
