/* The address ranges of a DIE, and those that .debug_aranges gives for units. */
#pragma once

#include "dwarf/code.h"
#include "dwarf/unit.h"

/* Gathers the ranges that lie in the code. */
struct range_collector {
    const struct code *code;
    struct arena *arena;
    range_vector ranges;
    size_t entries_read;
};

/* Adds the ranges of an EXTENT in UNIT, each with VALUE. Returns false on damage. */
bool ranges_collect(struct range_collector *collector, const struct unit *unit,
                    const struct extent *extent, uint64_t value);

/* Adds the ranges of .debug_aranges, each with the offset of its unit, in the order
 * of the units. Tells FILE which units are listed, in memory from HOME. */
void ranges_collect_aranges(struct range_collector *collector, struct unit_file *file,
                            struct arena *home);
