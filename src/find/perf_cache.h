/* perf keeps a copy of each file that it has sampled, by path and build ID. */
#pragma once

#include "base/arena.h"
#include "find/path_list.h"

/* Where that is, for the caller to free. */
char *perf_cache_directory(void);

/* Adds the copies of the file at PATH, the newest first. Each has its build ID in its path. */
void perf_cache_list(struct text path, struct path_list *copies, struct arena *scratch);
