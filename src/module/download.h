/* Files from debuginfod servers.
 *
 * Only the main thread may download, and only while no other thread is at work:
 * libdebuginfod before 0.190 closes a descriptor twice. */
#pragma once

#include "base/text.h"

enum artifact { ARTIFACT_BINARY, ARTIFACT_DEBUG_FILE };

/* Zeroed, it is ready. It asks the servers in DEBUGINFOD_URLS. */
struct downloader {
    struct connection *connection;
};

/* Returns a descriptor, and the file's place in the cache for the caller to free;
 * or -1. Any failure but "no such file" is reported on behalf of OWNER. */
int download(struct downloader *downloader, enum artifact artifact, struct text build_id,
             const char *owner, char **path);
