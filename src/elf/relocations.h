/* The relocations of debug sections that libdwfl leaves undone. It knows only some machines, only
 * some of their relocations, and not the compact encoding, CREL; and it says nothing. */
#pragma once

#include "elf/image.h"

/* Applies those that remain in a relocatable IMAGE, which must be writable and have no compressed
 * debug sections. ADDRESSES has one for each section. It may be done only once.
 * Returns false if one that an answer could depend on is not supported, and sets its *TYPE. */
bool relocations_finish(const struct image *image, const uint64_t *addresses, uint32_t *type);
