/* Matching a line of a log against the rows of patterns.h.
 *
 * Every note that matches counts. Of the rows for frames, the one that says most does: that which
 * gives an offset; then that with more fields; then that which matches more text. */
#pragma once

#include "base/pool.h"
#include "base/text.h"
#include "input/log/patterns.h"

struct crash_match {
    const struct crash_format *format;
    struct text whole;
    struct text fields[FIELD_COUNT]; /* Empty where the line has none. */
};

struct crash_scanner *crash_scanner_create(const struct crash_format *formats, size_t count);

/* The matches in a line. Each thread needs its own. Zeroed, it is empty. */
struct crash_matches {
    VECTOR(struct crash_match) all; /* The notes as they come in the line, and then the frames. */
    bool is_incomplete;             /* A pattern has hit a limit. */
    struct arena arena;
    struct pcre2_real_match_data_8 *data;
    struct pcre2_real_match_context_8 *limits;
};

/* Whether a row may match LINE outside a backtrace, or it may have a bare address or something to
 * unwrap. It takes one pass, and most lines have none of that. */
bool crash_may_be_in(const struct crash_scanner *scanner, struct text line);

/* Sets MATCHES to those of LINE. IN_BACKTRACE is whether the lines before it have announced one.
 * Any thread may call this. */
void crash_scan(struct crash_scanner *scanner, struct text line, bool in_backtrace,
                struct crash_matches *matches);

/* Zero if the field is absent. */
uint64_t crash_match_value(const struct crash_match *match, enum crash_field field);
