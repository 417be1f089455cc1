/* Every answer that a file has, for an index.
 *
 * Each unit is simply asked for every byte that it may own, in the usual way, and equal answers
 * are run together. So an index cannot differ from the DWARF, whatever the engine learns to do. */
#pragma once

#include "dwarf/job.h"
#include "dwarf/plan.h"

/* Consumes the file of a MAP that has not been used. */
struct survey survey_file(struct unit_map *map, const struct job *job);
