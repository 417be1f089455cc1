#include "dwarf/variables.h"

#include "dwarf/names.h"

/* Zero unless the location is a plain address. A discarded variable's is zero too. */
static uint64_t address_of(struct die_ref variable)
{
    struct cursor location = die_expression(variable, DW_AT_location);
    const uint8_t operation = cursor_u8(&location);
    uint64_t address = 0;
    if (operation == DW_OP_addr)
        address = cursor_unsigned(&location, variable.unit->encoding.address_size);
    else if (operation == DW_OP_addrx || operation == DW_OP_GNU_addr_index)
        unit_indexed_address(variable.unit, cursor_uleb(&location), &address);
    if (!address || cursor_left(&location) == 0)
        return address;
    /* LLVM merges small variables into one, so that they share a register. */
    const bool is_merged = cursor_u8(&location) == DW_OP_plus_uconst;
    address += cursor_uleb(&location);
    return is_merged && cursor_left(&location) == 0 ? address : 0;
}

void variables_collect(variable_vector *variables, struct unit *unit, const struct job *job)
{
    const struct abbrev_table table = *unit->abbrevs;
    struct cursor cursor = unit_cursor(unit, unit->root);
    struct extent extent;
    /* A class only declares its variables, unless it is in a function and has that one's code. */
    for (size_t depth_in_function = 0; cursor_left(&cursor);) {
        const struct die_ref die = {unit, unit_offset_of(unit, &cursor)};
        const uint64_t code = cursor_uleb(&cursor);
        if (code == 0) {
            depth_in_function -= depth_in_function > 0;
            continue;
        }
        const struct abbrev *abbrev = abbrev_find(&table, code);
        if (!abbrev) {
            unit_damaged(unit, die.offset, "bad DIE");
            return;
        }
        const uint64_t sibling = abbrev_pass(abbrev, table.encoding, &cursor, &extent);
        const uint64_t address = abbrev->role == ROLE_VARIABLE ? address_of(die) : 0;
        const struct place place = address ? declaration_of(die, job) : (struct place){};
        if (place.file && place.line)
            VECTOR_PUSH(job->answers, variables, (struct variable){address - job->bias, place});

        if (depth_in_function || abbrev->role == ROLE_FUNCTION || abbrev->role == ROLE_DECLARATION)
            depth_in_function += abbrev->has_children;
        else if (sibling && abbrev->role == ROLE_OTHER && die.offset != unit->root)
            unit_jump(unit, &cursor, sibling);
    }
}

struct variables variables_join(const variable_vector *units, size_t count, const struct job *job)
{
    struct arena *scratch = &job->worker->scratch;
    ARENA_SCOPE(scratch);
    VECTOR(struct pair) order = {};
    for (uint64_t unit = 0; unit < count; unit++)
        for (size_t i = 0; i < units[unit].count; i++)
            VECTOR_PUSH(scratch, &order,
                        (struct pair){units[unit].items[i].address, unit << 32 | i});
    sort_pairs(order.items, order.count, scratch);

    struct variable *all = ARENA_ARRAY(job->answers, struct variable, order.count);
    size_t kept = 0;
    for (size_t i = 0; i < order.count; i++)
        if (i == 0 || order.items[i].key != order.items[i - 1].key)
            all[kept++] = units[order.items[i].value >> 32].items[(uint32_t)order.items[i].value];
    return (struct variables){all, kept};
}
