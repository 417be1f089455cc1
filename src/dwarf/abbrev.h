/* Abbreviations, compiled into the quickest way past a DIE.
 *
 * A walk of the tree needs four attributes at most. So an abbreviation becomes a
 * few steps, each of which jumps over a run of fixed-size values and then reads
 * one that is either wanted or of variable size. Most have no steps at all. */
#pragma once

#include "base/table.h"
#include "dwarf/form.h"

/* What a DIE means to a walk that is looking for code. */
enum role {
    ROLE_OTHER,
    ROLE_NAMESPACE,   /* Or a module: a mere container. */
    ROLE_IMPORT,      /* Brings in a partial unit. */
    ROLE_DECLARATION, /* A function without code. */
    ROLE_FUNCTION,
    ROLE_INLINED,
    ROLE_BLOCK,
    ROLE_VARIABLE, /* Whose location is one expression. */
};

/* The attributes that say where the code of a DIE is. */
struct extent {
    struct value low_pc, high_pc, ranges;
};

/* Keeps VALUE if NAME is one of them. */
HOT_INLINE void extent_note(struct extent *extent, uint16_t name, struct value value)
{
    if (name == DW_AT_low_pc)
        extent->low_pc = value;
    else if (name == DW_AT_high_pc)
        extent->high_pc = value;
    else if (name == DW_AT_ranges)
        extent->ranges = value;
}

struct abbrev_step {
    uint64_t skip;
    struct attribute_spec spec;
};

struct abbrev {
    const struct abbrev_step *steps;
    uint32_t source; /* Where its tag is, from the start of the table. */
    uint16_t tail;   /* The bytes after the last step. */
    uint8_t step_count;
    uint8_t role : 7;
    uint8_t has_children : 1;
};

struct abbrev_table {
    const struct abbrev *entries;
    size_t in_order;       /* The first so many have the codes 1, 2, 3 and so on. */
    struct table disorder; /* The others, by code. */
    struct cursor bytes;
    struct encoding encoding;
};

/* Compiles the table at CURSOR into HOME. Returns null if it is malformed. */
const struct abbrev_table *abbrev_compile(struct cursor cursor, struct encoding encoding,
                                          struct arena *home, struct arena *scratch);

/* One abbreviation, from its tag on, without compiling the table at CURSOR. */
struct cursor abbrev_search(struct cursor cursor, uint64_t code);

/* Whether any table in a whole .debug_abbrev lets a DIE refer to another unit. */
bool abbrev_any_leaves_unit(struct cursor cursor);

/* Null if there is no such code. */
HOT_INLINE const struct abbrev *abbrev_find(const struct abbrev_table *table, uint64_t code)
{
    if (__builtin_expect(code - 1 < table->in_order, true))
        return &table->entries[code - 1];
    return table_find(&table->disorder, code);
}

/* Moves CURSOR past the attributes of a DIE. Fills in the *EXTENT of a function or
 * an inlined call. Returns the offset of its sibling in the unit, or zero. */
HOT_INLINE uint64_t abbrev_pass(const struct abbrev *abbrev, struct encoding encoding,
                                struct cursor *cursor, struct extent *extent)
{
    uint64_t sibling = 0;
    for (uint32_t i = 0; i < abbrev->step_count; i++) {
        const struct abbrev_step *step = &abbrev->steps[i];
        cursor_skip(cursor, step->skip);
        const struct value value = value_read(cursor, &step->spec, encoding);
        if (step->spec.name == DW_AT_sibling)
            sibling = value.number;
        else if (step->spec.name)
            extent_note(extent, step->spec.name, value);
    }
    cursor_skip(cursor, abbrev->tail);
    return sibling;
}
