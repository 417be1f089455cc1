/* The variables that have addresses of their own, for llvm-symbolizer's DATA. Nothing says which
 * unit has which, so all are read. */
#pragma once

#include "dwarf/job.h"

typedef VECTOR(struct variable) variable_vector;

/* Adds those of an open UNIT, in the module's memory. */
void variables_collect(variable_vector *variables, struct unit *unit, const struct job *job);

/* Joins those of COUNT units, in the order of the file. Of several at one address, the
 * first stays. */
struct variables variables_join(const variable_vector *units, size_t count, const struct job *job);
