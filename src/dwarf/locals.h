/* The variables and parameters of a function, for llvm-symbolizer's FRAME. */
#pragma once

#include "dwarf/die.h"

/* Those of FUNCTION and of all that is inlined in it, in the module's memory. */
struct locals locals_read(struct die_ref function, struct worker *worker);
