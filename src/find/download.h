/* Files from the debuginfod servers in DEBUGINFOD_URLS.
 *
 * Which files some input needs only shows as its frames are placed, one after another, and each
 * waits for the one before. So once a server has proved slow, the next download is preceded by a
 * rehearsal: a child process goes on through the rest of the batch, without any of the files, and
 * lists those that it would have asked for. They are then fetched side by side: see wishes.h. */
#pragma once

#include "find/debuginfod.h"
#include "find/finder.h"

/* Returns a descriptor, and the file's place in the cache for the caller to free;
 * or -1. Any failure but "no such file" is reported on behalf of OWNER, which for a source
 * file is its path in the debug information. */
int download(struct finder *finder, enum artifact artifact, struct text build_id, const char *owner,
             char **path);
