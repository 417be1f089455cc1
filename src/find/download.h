/* Files from the debuginfod servers in DEBUGINFOD_URLS.
 *
 * No other thread may open or close a descriptor meanwhile: libdebuginfod before 0.190 closes
 * one twice. */
#pragma once

#include "find/finder.h"

enum artifact { ARTIFACT_BINARY, ARTIFACT_DEBUG_FILE };

/* Returns a descriptor, and the file's place in the cache for the caller to free;
 * or -1. Any failure but "no such file" is reported on behalf of OWNER. */
int download(struct finder *finder, enum artifact artifact, struct text build_id, const char *owner,
             char **path);
