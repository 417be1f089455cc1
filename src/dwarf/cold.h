/* The units that a conversation is least likely to ask about.
 *
 * A caller that asks for one address at a time may ask for any other next, so nothing can be thrown
 * away. But most of a C++ program's DIEs are types, and many units have far more of them than they
 * have code. Where .debug_info is large and compressed, the part of it with the least code for its
 * size is put on shelves: see elf/sections_shelves.h. */
#pragma once

#include "base/range_map.h"
#include "dwarf/unit.h"

/* Zeroed, there are none. */
struct cold_units {
    const uint64_t *offsets; /* In order, */
    struct shelf *shelves;   /* and one for each. */
    size_t count;
};

/* Chooses them from ARANGES, a flat map to the offsets of units, before FILE has been inflated. */
struct cold_units cold_units_choose(struct unit_file *file, const struct range_map *aranges,
                                    struct worker *worker);

/* The shelf for UNIT, or null if it is not cold. */
struct shelf *cold_units_find(const struct cold_units *cold, const struct unit *unit);

/* Puts UNIT on its SHELF, unless its DIEs are in use already. */
void cold_unit_put_away(struct unit *unit, struct shelf *shelf, struct worker *worker);
