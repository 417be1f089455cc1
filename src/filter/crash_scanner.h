/* Matching a line of a log against the rows of crash_formats.h. */
#pragma once

#include "base/pool.h"
#include "base/text.h"
#include "filter/crash_formats.h"

struct crash_match {
    const struct crash_format *format;
    struct text whole;
    struct text fields[FIELD_COUNT]; /* Empty where the line has none. */
};

struct crash_scanner *crash_scanner_create(struct arena *arena);

/* Finds the next match of row number ROW in LINE, from *POSITION on, and moves that past it. */
bool crash_scanner_next(struct crash_scanner *scanner, size_t row, struct text line,
                        size_t *position, struct crash_match *match);

/* Zero if the field is absent. */
uint64_t crash_match_hex(const struct crash_match *match, enum crash_field field);
