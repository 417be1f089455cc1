/* Where indexes are kept, and what they are called. */
#pragma once

#include "base/text.h"

/* For the caller to free: the cache's path for the index of this BUILD_ID, or null if the user has
 * no home. */
char *index_cache_path(struct text build_id);

/* For the caller to free: the name in a folder for the index of the file at PATH. It has the
 * BUILD_ID in it, so that the builds of one program can share the folder. */
char *index_file_name(const char *path, struct text build_id);

/* Whether a SUFFIX is one that that puts after a name, or is just ".index". */
bool index_suffix_is(struct text suffix);
