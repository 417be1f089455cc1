/* Source files. */
#pragma once

#include "base/arena.h"
#include "find/finder.h"

struct source_claim {
    const char *path;       /* Where it should be here, */
    const char *built_from; /* and where it was. */
    struct text build_id;   /* Of the module; may be empty. */
    const uint8_t *md5;     /* May be null. */
};

/* Its text, in ARENA: from its path, from that in the sysroot, or from a server. It is empty if
 * none of those has a regular file with that checksum. */
struct text source_read(struct finder *finder, const struct source_claim *claim,
                        struct arena *arena);
