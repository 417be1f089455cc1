/* What can be made of a line of perf's text by itself, on any thread: see input/lookahead.h. */
#pragma once

#include "input/lookahead.h"
#include "input/perf/syntax.h"

/* All the lines of a batch that have one text, and are digested by one thread, share one. */
struct frame_digest {
    struct text text;
    uint64_t hash;
    const struct perf_site *last_site; /* For the thread that takes the lines: see sites.h. */
    struct perf_frame frame;           /* It is in this text. */
};

/* A digest's record is one of these. */
struct perf_digest {
    union {
        struct frame_digest frame;
        struct perf_header header;
    };
    bool is_frame; /* Of a call chain, whatever came before; else a header, if it is anything. */
};

/* The context is for the next. */
struct digester perf_digester_create(const struct pool *pool);

/* Frees the digests of a batch. */
void perf_digester_clear(struct digester digester);
