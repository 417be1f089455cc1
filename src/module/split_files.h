/* The .dwo files and the .dwp package of one module, each opened once. */
#pragma once

#include "dwarf/split.h"
#include "module/search.h"

/* A finder for the skeletons in DEBUG, which belongs to MAIN and may be the same file. */
struct split_finder split_files_create(const struct search *search, const struct image *main,
                                       const struct image *debug, struct arena *arena);
