/* The files and folders of --symbols: binaries, debug files and indexes under any names, at any
 * depth. They are read when something is first sought, and again, if it is not there, once it is
 * time to retry. Only for the main thread. */
#pragma once

#include "base/pool.h"
#include "base/text.h"
#include "find/path_list.h"

/* Exits if one of the COUNT ROOTS does not exist. They must outlast it. */
struct store *store_create(const char *const *roots, size_t count, struct worker *worker);

/* Whether to look in STORE, which may be null, can mean reading any number of files. */
bool store_is_dear(const struct store *store);

/* Each adds the paths that it finds, in alphabetical order. STORE may be null. */
void store_find_build_id(struct store *store, struct text id, struct path_list *paths);

/* The files for which IS_CALLED holds, of those whose names have the same stem as NAME. */
void store_find_name(struct store *store, struct text name,
                     bool (*is_called)(struct text file, struct text name),
                     struct path_list *paths);
