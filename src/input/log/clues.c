#include "input/log/clues.h"

#include <ctype.h>

/* The end of the escape, class, count or single character that starts AT. */
static const char *past_atom(const char *at)
{
    if (*at == '\\')
        return at + 2;
    if (*at == '{')
        return strchr(at, '}') + 1;
    if (*at != '[')
        return at + 1;
    for (at++; *at != ']';)
        at = at[0] == '[' && at[1] == ':' ? strstr(at, ":]") + 2 : at + 1 + (*at == '\\');
    return at + 1;
}

struct clues clues_of(const char *pattern)
{
    struct clues clues = {};
    bool goes_on = false; /* The last atom has ended the last clue. */
    int depth = 0;
    for (const char *at = pattern, *next; *at; at = next) {
        next = past_atom(at);
        if (*at == '|' && depth == 0)
            return (struct clues){};
        depth += (*at == '(') - (*at == ')');
        const bool is_literal =
            *at == '\\' ? !isalnum((uint8_t)at[1]) : !strchr("()[{.^$*+? ", *at);
        const bool is_needed = is_literal && depth == 0 && !(*next && strchr("?*{", *next));
        if (is_needed && !goes_on && clues.count == MAX_CLUES)
            break;
        if (is_needed) {
            clues.count += !goes_on;
            struct clue *clue = &clues.items[clues.count - 1];
            if (clue->size < MAX_CLUE_SIZE)
                clue->text[clue->size++] = (char)tolower(next[-1]);
        }
        goes_on = is_needed;
    }
    return clues;
}

struct clue clues_best(const struct clues *clues)
{
    struct clue best = {};
    for (size_t i = 0; i < clues->count; i++)
        best = clues->items[i].size > best.size ? clues->items[i] : best;
    return best;
}

bool clues_are_in(const struct clues *clues, struct text line)
{
    const char *at = line.data;
    for (const struct clue *clue = clues->items; clue < clues->items + clues->count; clue++) {
        const char first = clue->text[0];
        for (;; at++) {
            /* Only a letter has two cases to look for. */
            if (first < 'a' && !(at = memchr(at, first, (size_t)(text_end(line) - at))))
                return false;
            if ((size_t)(text_end(line) - at) < clue->size)
                return false;
            if ((*at | 0x20) == (first | 0x20) && strncasecmp(at, clue->text, clue->size) == 0)
                break;
        }
        at += clue->size;
    }
    return true;
}
