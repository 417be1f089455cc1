/* The .dwo files and the .dwp package of one module, each opened once. */
#pragma once

#include "dwarf/split.h"
#include "elf/image.h"
#include "find/finder.h"

/* For the skeletons in the file at DEBUG_PATH, which belongs to the binary at BINARY_PATH and may
 * be the same. Both strings must outlast it. */
struct split_files *split_files_create(struct finder *finder, const char *binary_path,
                                       const char *debug_path, const struct shared_arena *memory,
                                       struct worker *worker);
void split_files_close(struct split_files *files);

struct split_finder split_files_finder(struct split_files *files);

/* These are for when no query is under way. */

/* How many are open. */
size_t split_files_count(const struct split_files *files);

/* Of the files that answers have come from since the last rest, number INDEX; or null. There
 * may be thousands of others, which need not be checked for changes. */
const struct image *split_files_in_use(const struct split_files *files, size_t index);

/* Between batches. It also closes the files that were replaced before any answer came from them. */
void split_files_rest(struct split_files *files);
