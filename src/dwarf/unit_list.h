/* The units of a file, as a list that grows as far as it is asked for. Any thread may ask. */
#pragma once

#include "dwarf/unit.h"

/* The unit that holds OFFSET of .debug_info; null past the last. It may be one
 * whose header is damaged, which then fails to open. */
struct unit *unit_at(struct unit_file *file, uint64_t offset, struct worker *worker);
