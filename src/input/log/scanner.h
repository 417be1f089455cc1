/* Matching a line of a log against the rows of patterns.h. */
#pragma once

#include "base/pool.h"
#include "base/text.h"
#include "input/log/patterns.h"

struct crash_match {
    const struct crash_format *format;
    struct text whole;
    struct text fields[FIELD_COUNT]; /* Empty where the line has none. */
};

struct crash_scanner *crash_scanner_create(void);

/* The matches in some lines. Each thread needs its own. Zeroed, it is empty. */
struct crash_matches {
    VECTOR(struct crash_match) all;
    struct arena arena;
    struct pcre2_real_match_data_8 *data;
};

/* Adds what LINE matches, in the order of the rows. IN_BACKTRACE is whether the lines
 * before it have announced one. Any thread may call this. */
void crash_scan(struct crash_scanner *scanner, struct text line, bool in_backtrace,
                struct crash_matches *matches);

/* Zero if the field is absent. */
uint64_t crash_match_hex(const struct crash_match *match, enum crash_field field);
