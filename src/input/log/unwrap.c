#include "input/log/unwrap.h"

#include <sys/param.h>

/* A control sequence, as it is or as JSON and syslog write it. Colours are such. */
static bool take_control_sequence(struct text *text)
{
    struct text rest = *text;
    if (!text_take(&rest, TEXT("\033[")) && !text_take(&rest, TEXT("\\u001b[")) &&
        !text_take(&rest, TEXT("\\u001B[")) && !text_take(&rest, TEXT("#033[")))
        return false;
    while (rest.size && rest.data[0] >= ' ' && rest.data[0] < '@')
        rest = text_after(rest, 1);
    *text = text_after(rest, MIN(rest.size, 1));
    return true;
}

/* Takes one character, however it is written. */
static char take_character(struct text *text, bool is_json)
{
    static const char escapes[] = "n\n"
                                  "r\r"
                                  "t\t"
                                  "\"\""
                                  "\\\\"
                                  "//";
    if (text_take(text, TEXT("#012")))
        return '\n';
    if (text_take(text, TEXT("#015")))
        return '\r';
    if (text_take(text, TEXT("#011")))
        return '\t';
    const char first = text->data[0];
    *text = text_after(*text, 1);
    for (size_t i = 0; is_json && first == '\\' && escapes[i]; i += 2)
        if (text_take(text, (struct text){&escapes[i], 1}))
            return escapes[i + 1];
    /* A string's quotes start its first line, and end its last. */
    return is_json && first == '"' ? '\n' : first;
}

struct text log_unwrap(struct text line, struct arena *arena)
{
    const bool is_json = text_find(line, TEXT("\\")) && text_find(line, TEXT("\"")) &&
                         (text_find(line, TEXT("\\n")) || text_find(line, TEXT("\\t")) ||
                          text_find(line, TEXT("\\/")) || text_find(line, TEXT("\\u001")));
    if (!is_json && !text_find(line, TEXT("\033")) && !text_find(line, TEXT("#01")) &&
        !text_find(line, TEXT("#033[")))
        return line;
    char *const copy = arena_allocate(arena, line.size), *end = copy;
    while (line.size) {
        if (take_control_sequence(&line))
            continue;
        const char character = take_character(&line, is_json);
        if (character != '\r')
            *end++ = character;
    }
    return text_between(copy, end);
}
