/* One request at a time to libdebuginfod, which is loaded when it is first needed.
 *
 * No other thread may open or close a descriptor meanwhile: before 0.190 it closes one twice. */
#pragma once

enum artifact { ARTIFACT_BINARY, ARTIFACT_DEBUG_FILE, ARTIFACT_SOURCE };

/* Returns null, and sets *PROBLEM, if the library is unusable. */
struct client *client_create(const char **problem);

/* Returns a descriptor, and the file's place in the cache for the caller to free; or minus an
 * errno, which is ETIME if the servers fall silent. Shows its progress, unless OWNER is null.
 * For a source file, OWNER is its path in the debug information. */
int client_ask(struct client *client, enum artifact artifact, const char *build_id,
               const char *owner, char **path);
