#include "module/symbols.h"

#include <sys/param.h>

/* Positions in `sorted` count from 1, so that 0 can mean none. */
struct symbol_entry {
    uint64_t address, end;
    uint32_t symbol;
    uint32_t outlasted_by; /* The nearest position before this one with a later end. */
};

/* Marks a change of instruction set, or data in code: $a, $t.1, $d, $xrv64gc. */
static bool is_mapping_symbol(const char *name, uint16_t machine)
{
    return (machine == EM_ARM || machine == EM_AARCH64 || machine == EM_RISCV) && name[0] == '$' &&
           name[1] && strchr("atdx", name[1]) &&
           (!name[2] || name[2] == '.' || machine == EM_RISCV);
}

static uint8_t strength_of(uint8_t binding)
{
    return binding == STB_GLOBAL ? 3 : binding == STB_WEAK ? 2 : binding == STB_LOCAL;
}

static void read_table(struct symbols *symbols, Dwfl_Module *module, uint64_t bias,
                       uint16_t machine, struct arena *arena)
{
    const int count = MAX(dwfl_module_getsymtab(module), 0);
    const int first_global = dwfl_module_getsymtab_first_global(module);
    symbols->all = ARENA_ARRAY(arena, struct symbol, (size_t)count * (machine == EM_PPC64 ? 2 : 1));
    const char *file = NULL;
    for (int i = 1; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address = 0;
        GElf_Word section = 0;
        Elf *elf = NULL;
        Dwarf_Addr table_bias = 0;
        const char *name =
            dwfl_module_getsym_info(module, i, &entry, &address, &section, &elf, &table_bias);
        if (!name)
            continue;
        const uint8_t type = GELF_ST_TYPE(entry.st_info);
        if (type == STT_FILE)
            file = entry.st_name ? name : NULL;
        /* Reading every name would fault in the whole string table. */
        if (entry.st_name == 0 || entry.st_shndx == SHN_UNDEF || type == STT_SECTION ||
            type == STT_FILE || type == STT_TLS ||
            (entry.st_size == 0 && (!*name || is_mapping_symbol(name, machine))))
            continue;

        const bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
        if (machine == EM_ARM && is_function)
            address &= ~(uint64_t)1; /* The Thumb bit. */
        struct symbol *symbol = &symbols->all[symbols->count++];
        *symbol =
            (struct symbol){.address = address - bias,
                            .size = entry.st_size,
                            .name.text = name,
                            .file = i < first_global ? file : NULL,
                            .type = type,
                            .strength = strength_of(GELF_ST_BIND(entry.st_info)),
                            .is_local = i < first_global,
                            .has_section = entry.st_shndx == SHN_XINDEX || section < SHN_LORESERVE};

        /* libdwfl has followed a function descriptor to the code; it names both. */
        if (machine == EM_PPC64 && is_function && address != entry.st_value + table_bias &&
            elf64_getehdr(elf) && elf64_getehdr(elf)->e_type != ET_REL) {
            symbols->all[symbols->count] = *symbol;
            symbols->all[symbols->count++].address = entry.st_value + table_bias - bias;
        }
    }
}

struct symbols *symbols_read(Dwfl_Module *module, uint64_t bias, uint16_t machine,
                             const struct layout_table *layout, struct worker *worker)
{
    struct symbols *symbols = ARENA_NEW(&worker->lasting, struct symbols, .layout = layout);
    read_table(symbols, module, bias, machine, &worker->lasting);

    ARENA_SCOPE(&worker->scratch);
    struct pair *order = ARENA_ARRAY(&worker->scratch, struct pair, symbols->count);
    for (size_t i = 0; i < symbols->count; i++)
        order[i] = (struct pair){symbols->all[i].address, i};
    sort_pairs(order, symbols->count, &worker->scratch);

    struct symbol_entry *sorted =
        ARENA_ARRAY(&worker->lasting, struct symbol_entry, symbols->count + 1);
    sorted[0] = (struct symbol_entry){0};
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

uint64_t symbols_next_address(const struct symbols *symbols, uint64_t address)
{
    const size_t position = position_of(symbols, address);
    return position < symbols->count ? symbols->sorted[position + 1].address : UINT64_MAX;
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

/* The best of the symbols that cover ADDRESS, or NULL. Lowers *UNTIL to where one of
 * them ends, and raises *FLOOR to the last end of any symbol up to POSITION. */
static struct symbol *best_covering(const struct symbols *symbols, size_t position,
                                    uint64_t address, uint64_t *until, uint64_t *floor,
                                    struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    VECTOR(struct pair) covering = {0};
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
    struct symbol *best = NULL;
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
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes `all` for NULL.
        if (symbol->size == 0 && symbol->is_local == is_local &&
            (start == address ||
             (symbol->has_section &&
              layout_find(symbols->layout, start) == layout_find(symbols->layout, address))))
            return symbol;
    }
    return NULL;
}

/* The symbol for ADDRESS, or NULL. Sets *UNTIL to an address below which it is the same. */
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
    struct symbol *label = start == address ? last_label(symbols, position, address, false) : NULL;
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

static bool is_inside_symbol(const struct symbols *symbols, uint64_t address)
{
    return address > 0 && symbols->sorted[position_of(symbols, address - 1)].end > address;
}

enum code_fit symbols_judge(const struct symbols *symbols, struct range range, enum code_kind kind)
{
    bool has_function = false, has_label = symbols->count == 0;
    for (size_t position = position_of(symbols, range.start);
         position && symbols->sorted[position].address == range.start; position--) {
        const struct symbol *symbol = &symbols->all[symbols->sorted[position].symbol];
        if (!symbol->has_section || symbol->type == STT_OBJECT)
            continue;
        if (symbol->size == range.end - range.start)
            return FIT_EXACT;
        has_function |= symbol->size > 0;
        has_label |= symbol->size == 0;
    }
    /* Real code neither starts nor ends in the middle of a function. */
    if (is_inside_symbol(symbols, range.end) ||
        (!has_function && !has_label && is_inside_symbol(symbols, range.start)))
        return FIT_NONE;
    if (range.start > 0)
        return FIT_POSSIBLE;

    /* With a vector table at 0, say, no code is there; with a bare label, any may be. */
    const struct placed_section *section = layout_find(symbols->layout, 0);
    const bool is_possible =
        (has_function ? kind == CODE_SECTION : has_label) && section && range.end <= section->end &&
        (kind == CODE_SECTION || symbols_next_address(symbols, 0) >= range.end);
    return is_possible ? FIT_POSSIBLE : FIT_NONE;
}
