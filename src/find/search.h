/* Finding files: by build ID, by the links that one file has to another, and on
 * debuginfod servers. Every candidate is checked before it is believed.
 *
 * libdwfl has such a search too, but it cannot be told of a sysroot, ignores
 * relative directories, always loads libdebuginfod, and trusts what it downloads. */
#pragma once

#include "find/download.h"
#include "find/found.h"

/* Each returns whether it found the file. One that is there but will not do is reported. */

/* The separate debug file of MAIN. */
bool search_debug_file(struct finder *finder, const struct image *main, struct found *found);

/* The index of MAIN. One in the cache that another release made is only taken if OF_ANY_RELEASE:
 * that is for when there is no DWARF, which this release may read better. */
bool search_index(struct finder *finder, const struct image *main, bool of_any_release,
                  struct found *found);

/* The binary with this build ID, or its debug file, or an index that stands for them. A server is
 * asked first for the PREFERRED one. */
bool search_by_id(struct finder *finder, struct text build_id, enum artifact preferred,
                  struct found *found);

/* The binary that a process knew as PATH, by its build ID; or if it has none, by its name and its
 * FIRST_PAGE, which has the size of each segment. */
bool search_loaded_file(struct finder *finder, const char *path, struct text build_id,
                        struct text first_page, struct found *found);

/* The file to which dwz moved part of DEBUG. If there is such a part, but no
 * file, it `is_missing`. */
bool search_alternate(struct finder *finder, const struct image *debug, struct found *found);
