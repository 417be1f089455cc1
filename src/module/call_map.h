/* Where calls end in a binary, by their places in the page: what it takes to try every load address
 * at once. Each part is worked out when it is first asked for. Only for the main thread. */
#pragma once

#include "module/call_end.h"

struct binary;

/* Null if the binary's calls are not known. It lasts as long as the binary. */
struct call_map *call_map_of(struct binary *binary);

/* A bit for each of the map's pages: whether a call ends so far into it. */
const uint64_t *call_map_column(struct binary *binary, uint64_t offset);
