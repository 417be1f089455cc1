/* perf keeps a copy of each file that it has sampled, by path and build ID. */
#pragma once

#include "base/arena.h"
#include "find/path_list.h"

/* Where that is, for the caller to free. */
char *perf_cache_directory(void);

/* Adds the copies of the file at PATH, the newest first. Each has its build ID in its path. */
void perf_cache_list(struct text path, struct path_list *copies, struct arena *scratch);

/* Whether it has the file with this build ID, which is in hex. */
bool perf_cache_has(struct text id);

/* A file, and its build ID in hex. The path is null if the file is one that the cache has. */
struct perf_cache_entry {
    struct text id;
    const char *path;
};

/* Makes a temporary cache of links to these files, which goes when this process does. Returns its
 * path, for the caller to free; or null, with errno set. */
char *perf_cache_make(const struct perf_cache_entry *entries, size_t count);
