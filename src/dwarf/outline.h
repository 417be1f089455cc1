/* Which DIE a function or a type is declared in. A DIE does not name its parent, so this takes a
 * walk of its unit: one, which jumps over whatever it can until something in there is asked for. */
#pragma once

#include "dwarf/die.h"

/* Those of the units that one thread has asked about. Zeroed, it is empty. */
struct outlines {
    struct table by_unit;
};

/* No DIE if DIE is a child of the root, or on damage. What is learnt goes in MEMORY. */
struct die_ref outline_parent(struct outlines *outlines, struct die_ref die, struct arena *memory);
