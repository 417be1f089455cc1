/* A source of locations for one module: its DWARF, or an index.
 *
 * It lives in the module's memory, as do its answers, which therefore outlast it. One thread at
 * a time may call it, and it may share the work out among others. */
#pragma once

#include "base/pool.h"
#include "frame/symbol.h"

struct source_query {
    const uint64_t *addresses; /* The module's, in order and distinct; fewer than 2^32. */
    size_t count;
    struct location *locations; /* Receives one for each address. */

    /* These two are the same in every query. */
    enum detail detail;
    struct wording wording;

    struct symbol **symbols; /* Unless it is null, so does this. Only an index can. */
};

/* An answer that holds up to the start of the next. */
struct run {
    uint64_t start;
    struct location location;
};

/* The first run may start earlier than the stretch does. */
struct stretch {
    uint64_t start, end;
    const struct run *runs;
    size_t count;
};

/* All that a source knows, in full detail. */
struct survey {
    const struct stretch *stretches; /* In order. Addresses between them have no answer. */
    size_t count;
    struct variables variables;
    const char *missing; /* A file of split DWARF without which it is not all; or null. */
};

/* The first thing found to be wrong with it. */
struct source_damage {
    const char *problem; /* Null if nothing is. */
    const char *path, *part;
    uint64_t offset;
};

struct source {
    const struct source_methods *methods;
    uint64_t size;    /* Roughly how many bytes it would read to answer for all its code, */
    uint64_t backlog; /* and how many it has to inflate to answer at all. */
};

struct source_methods {
    /* Answers, and keeps what it learns for the next query. Returns how many units it swept. */
    size_t (*locate)(struct source *source, const struct source_query *query,
                     struct worker *worker);

    /* The same, but it keeps nothing and may destroy what it has read, which takes far less
     * memory. Afterwards it can only be asked for its damage, and closed. */
    size_t (*consume)(struct source *source, const struct source_query *query,
                      struct worker *worker);

    struct variables (*variables)(struct source *source, struct worker *worker);

    struct source_damage (*damage)(const struct source *source);

    /* The rest are null for an index. */

    /* Consumes it, and must be the first thing asked. It shows its progress on a terminal. */
    struct survey (*survey)(struct source *source, struct worker *worker);

    /* The locals of one of its outermost frames, and of all that is inlined in that. */
    struct locals (*locals)(struct source *source, const struct frame *frame,
                            struct worker *worker);

    /* Does some of what any query will need. Unlike the others, it may run on another thread
     * while a query does. */
    void (*anticipate)(struct source *source);

    /* Releases whatever is not in the module's memory. */
    void (*close)(struct source *source);
};
