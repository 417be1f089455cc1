/* What a line must have in it for a pattern to match, worked out from the pattern. Most lines have
 * the clues of no row, and that is far quicker to see than that none matches. */
#pragma once

#include "base/text.h"

enum { MAX_CLUES = 8, MAX_CLUE_SIZE = 16 };

/* The literal text outside any group, in order and in lower case. */
struct clues {
    struct clue {
        char text[MAX_CLUE_SIZE];
        size_t size;
    } items[MAX_CLUES];
    size_t count;
};

/* PATTERN is as patterns.c writes them. */
struct clues clues_of(const char *pattern);

/* The longest; an empty one if there is none. */
struct clue clues_best(const struct clues *clues);

/* Whether LINE has them all, in order and in either case. */
bool clues_are_in(const struct clues *clues, struct text line);
