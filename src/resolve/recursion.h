/* perf script gives each inlined call a line, and marks it as such, unless it has the name of the
 * function that it is in. So a function that is inlined into itself looks like one that has called
 * itself from one place, again and again. Only the answer for that address can tell them apart. */
#pragma once

#include "resolve/batch.h"

/* Gives such lines of a resolved batch the roles that they would have if they were marked. */
void batch_mark_inlined_recursion(struct batch *batch);
