/* The relocations of a relocatable file's debug sections.
 *
 * libdwfl applies those of a module's own file as it loads that, and takes them off their lists.
 * But it knows only some machines, only some of their types, and not the compact encoding, CREL.
 * It leaves the rest in silence, and gives up on a separate debug file that has any. */
#pragma once

#include "elf/image.h"

/* Applies those that are listed in DEBUG, which must be writable and have no sections compressed
 * with zstd. Its allocated sections stand for those of BINARY, in order. It may be done only once.
 * Returns zero, or a type that an answer could depend on and that is not supported. */
uint32_t relocations_apply(const struct image *debug, const struct image *binary);
