/* The code that a unit says it has. */
#pragma once

#include "dwarf/ranges.h"

/* Whether the root of UNIT, which has been read, gives any ranges. */
static inline bool unit_has_extent(const struct unit *unit)
{
    return unit->extent.high_pc.form || unit->extent.ranges.form;
}

/* Adds the ranges of UNIT, each with its offset: those of its root; or if that gives none, as in
 * what `perf inject --jit` writes, those of its lines. Returns false on damage. */
bool unit_collect_code(struct range_collector *collector, struct unit *unit, struct worker *worker);
