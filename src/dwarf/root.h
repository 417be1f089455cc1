/* Opening a unit. There are two stages, each done once, by whichever thread needs it first.
 * Each returns false if the unit is damaged. */
#pragma once

#include "dwarf/unit.h"

/* Reads the root DIE, which says where the unit's code, lines and tables are. */
bool unit_read_root(struct unit *unit, struct worker *worker);

/* Compiles its abbreviations too, so that any DIE can be read. */
bool unit_open(struct unit *unit, struct worker *worker);
