/* A list of files to download, which child processes share, and fetching them side by side into
 * libdebuginfod's cache. They are processes because of the library's trouble with descriptors. */
#pragma once

#include "base/build_id.h"
#include "find/debuginfod.h"

enum { MAX_WISHES = 1024 };

struct wish {
    struct build_id_hex id;
    enum artifact artifact;
    int error; /* From fetching it; zero if there was none, or that has not been tried. */
};

struct wishes {
    struct wish items[MAX_WISHES];
    size_t count;
    size_t fetched; /* So many of them are from earlier rounds. */
    _Atomic size_t next;
};

/* Null if there is no memory for it. */
struct wishes *wishes_create(void);

/* One from an earlier round, or null. */
struct wish *wishes_find_fetched(struct wishes *wishes, enum artifact artifact,
                                 const struct build_id_hex *id);

/* Forgets the earlier rounds, if they leave little room. */
void wishes_begin_round(struct wishes *wishes);

/* A round has only the first wish for a build ID: any other comes of not getting that one. */
void wishes_add(struct wishes *wishes, enum artifact artifact, const struct build_id_hex *id);

/* Ends the round. A lone wish is dropped, as one that the caller can see to. No other thread may be
 * at work. */
void wishes_fetch(struct wishes *wishes);
