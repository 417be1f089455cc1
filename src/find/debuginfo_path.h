/* Searching the folders of --debuginfo-path. */
#pragma once

#include "find/attempt.h"
#include "find/download.h"

/* Looks in the .build-id folders, and then in perf's cache. */
bool try_by_id(struct search *search, enum artifact artifact);

/* Looks for NAME from the directory of PATH, and from that of the file that PATH links to. */
bool try_by_name(struct search *search, const char *path, const char *name);
