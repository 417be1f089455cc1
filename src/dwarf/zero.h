/* Which unit has the code at address 0, in a module that has code there.
 *
 * Discarded code says that it is there too, and may have any size. So no range that starts at 0 is
 * believed by itself. At most one function is live there, and that is the one with the name and
 * the size of the symbol; its unit and its sequence of lines follow from that. Assembly has only
 * extents to go by. If two fit equally well, neither answers. */
#pragma once

#include "dwarf/job.h"

/* The live range, with the offset of its unit; or an empty one. No other thread may be in
 * a unit. */
struct range zero_find_owner(struct unit_file *file, const struct job *job);
