/* Addresses that come with nothing to say what they are: "    @ 0x55d0c0a011a2 (unknown)".
 *
 * Most programs print their traces so, each in its own layout, and most such numbers in a log are
 * no frames at all. So this only finds those that could be. A line has either one, or a list of
 * them with nothing else between. Whether a run of them is a trace is for space/run_time.h. */
#pragma once

#include "input/log/scanner.h"

/* What stands in for a row in their matches. The pc is the address, and the index any number that
 * the line has before it; the module is what the line may mean for one. */
extern const struct crash_format bare_format;

/* A quick test, which no line that has one fails. */
static inline bool bare_may_be_in(struct text line)
{
    for (const char *x; line.size > 1 && (x = memchr(line.data + 1, 'x', line.size - 1));
         line = text_between(x, text_end(line)))
        if (x[-1] == '0')
            return true;
    return text_find(line, TEXT("@ ")) || text_find(line, TEXT("0X"));
}

/* Adds those of LINE to MATCHES. Returns false if it has addresses that are no frames: registers,
 * say. */
bool bare_find(struct text line, struct crash_matches *matches);

/* Whether the word before it is one that producers put before frames: "@", "by" or "trace:". */
bool bare_is_marked(struct text line, const struct crash_match *match);

/* The number by which a LINE would count a frame, as in "#3", "3:", "3#" or "3."; or an
 * empty one. */
struct text bare_index_in(struct text line);

/* The function that a line names in what is left of it after a frame's pc; or an empty one. */
struct text bare_name_after(struct text rest);
