/* All that can be made of a line of a log by itself, on any thread. */
#pragma once

#include "input/log/scanner.h"
#include "input/lookahead.h"

/* One of the lines that it had before it was wrapped: see unwrap.h. Nearly always there is one. */
struct log_part {
    struct text text;
    struct crash_match *matches; /* The notes, and then the frames of one row, or bare ones. */
    size_t match_count;
    bool has_other_addresses; /* That are no frames. */
};

struct log_parts {
    struct log_part *items;
    size_t count;
    bool is_incomplete; /* A pattern has hit a limit. */
};

/* Its digest is null for a line that has nothing of interest, and else its parts, as they are
 * outside a backtrace. The context is for the next two. */
struct digester log_digester_create(const struct pool *pool);

/* A quick test, which no line of interest outside a backtrace fails. */
bool log_may_have_parts(struct digester digester, struct text line);

/* The parts of LINE, in ARENA. IN_BACKTRACE is whether the lines before have announced one. */
struct log_parts log_parts_of(struct digester digester, struct text line, bool in_backtrace,
                              struct worker *worker, struct arena *arena);

/* Frees the digests of a batch. */
void log_digester_clear(struct digester digester);
