/* An ELF file that has a module's headers, its build ID and none of its contents, for its index.
 * Whatever reads the layout of a binary then reads that of an index in the same way. */
#pragma once

#include "module/binary.h"
#include "module/facts.h"

struct text skeleton_make(const struct binary *binary, const struct module_facts *facts,
                          struct arena *arena);
