/* Finding the debug sections of an image by their names. */
#pragma once

#include "elf/image.h"
#include "elf/sections.h"

/* Whether SECTION is one that we read. */
bool sections_include(const struct image_section *section);

/* Whether IMAGE has any units to read. */
bool sections_exist(const struct image *image);

/* The debug sections of IMAGE, which must outlive them: with SPLIT, the ones whose names end
 * in .dwo. Reads none of them. */
struct sections *sections_of(const struct image *image, bool split, struct arena *arena);
