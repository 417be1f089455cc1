#include "input/log/bare.h"

#include <ctype.h>

enum { MIN_DIGITS = 4, MIN_UNPREFIXED_DIGITS = 8, MAX_DIGITS = 16, MAX_INDEX_DIGITS = 5 };

const struct crash_format bare_format = {"bare", .meaning = MEANS_RUN_TIME,
                                         .callers = CALLERS_UNKNOWN, .goes_with_bare = true};

static bool is_in_word(char character)
{
    return isalnum((uint8_t)character) || character == '_';
}

static struct text take_span(struct text *text, int (*is_wanted)(int))
{
    const char *start = text->data;
    while (text->size && is_wanted((uint8_t)text->data[0]))
        *text = text_after(*text, 1);
    return text_between(start, text->data);
}

static struct text last_word(struct text text)
{
    text = text_trim_end(text);
    const char *start = text_end(text);
    while (start > text.data && !is_blank(start[-1]))
        start--;
    return text_between(start, text_end(text));
}

/* Takes all up to the end of the next address, and returns that; or an empty one. What follows a
 * plus is an offset. folly leaves out the 0x. */
static struct text take_address(struct text line, struct text *rest)
{
    while (rest->size) {
        const char *start = rest->data, before = start > line.data ? start[-1] : ' ';
        if (!isxdigit((uint8_t)*start) || is_in_word(before) || before == '+') {
            *rest = text_after(*rest, 1);
            continue;
        }
        const bool is_prefixed = text_take(rest, TEXT("0x")) || text_take(rest, TEXT("0X"));
        const size_t digits = take_span(rest, isxdigit).size;
        const bool follows_at =
            text_ends_with(text_trim_end(text_between(line.data, start)), TEXT("@")) &&
            is_blank(before);
        const size_t least = is_prefixed  ? (follows_at ? 1 : MIN_DIGITS)
                             : follows_at ? MIN_UNPREFIXED_DIGITS
                                          : SIZE_MAX;
        if (digits >= least && digits <= MAX_DIGITS && !(rest->size && is_in_word(rest->data[0])))
            return text_between(start, rest->data);
    }
    return *rest;
}

/* As in "addr=0x1234", "size: 0x1234" or "TID 0x1234". */
static bool is_labelled(struct text before)
{
    before = text_trim_end(before);
    if (text_ends_with(before, TEXT("=")))
        return true;
    const size_t shortest = text_drop(&before, TEXT(":")) ? 1 : sizeof "at";
    size_t letters = 0;
    while (letters < before.size && isalpha((uint8_t)text_end(before)[-1 - (ptrdiff_t)letters]))
        letters++;
    return letters >= shortest;
}

struct text bare_index_in(struct text line)
{
    struct text index = TEXT("");
    line = text_trim(line);
    for (struct text rest = line; rest.size;) {
        const bool is_first = rest.data == line.data;
        struct text word = text_take_word(&rest);
        const bool has_sign = text_take(&word, TEXT("#"));
        const struct text digits = take_span(&word, isdigit);
        if (digits.size && digits.size <= MAX_INDEX_DIGITS &&
            (word.size ? word.size == 1 && strchr(":#.", word.data[0]) : has_sign || is_first))
            index = digits;
    }
    return index;
}

/* "0 app ADDRESS", "ADDRESS ... in app", "ADDRESS ... (in app)" or "ADDRESS ... [app]". */
static struct text module_in(struct text before, struct text index, struct text after)
{
    struct text name = last_word(before);
    if (index.size && last_word(text_between(before.data, name.data)).data == index.data &&
        is_blank(*text_end(index)) && name.size > sizeof "at" - 1 &&
        isalnum((uint8_t)text_end(name)[-1]))
        return name;
    name = last_word(after);
    if (text_take(&name, TEXT("[")))
        return text_drop(&name, TEXT("]")) ? name : TEXT("");
    const struct text word = last_word(text_between(after.data, name.data));
    return text_equals(word, TEXT("in")) ||
                   (text_equals(word, TEXT("(in")) && text_drop(&name, TEXT(")")))
               ? name
               : TEXT("");
}

static bool is_separator(struct text text)
{
    text = text_trim(text);
    return text.size == 0 || text_equals(text, TEXT(",")) || text_equals(text, TEXT("\",\"")) ||
           text_equals(text, TEXT("\", \""));
}

static bool is_mark(struct text word)
{
    return text_equals(word, TEXT("@")) || text_equals(word, TEXT("by")) ||
           text_ends_with(word, TEXT("trace:"));
}

/* Of addresses that are no list, the last, if it is set out as a frame: the others are then in the
 * log's prefix, as the ID of a thread may be. */
static bool ends_with_frame(struct text line, struct text last)
{
    const struct text word = last_word(text_between(line.data, last.data));
    return is_mark(word) || text_equals(word, TEXT("at")) ||
           (word.size > 1 && bare_index_in(word).size);
}

bool bare_find(struct text line, struct crash_matches *matches)
{
    auto const all = &matches->all;
    const size_t first = all->count;
    bool is_list = true;
    const char *last_end = line.data;
    for (struct text rest = line, address; (address = take_address(line, &rest)).size;
         last_end = rest.data) {
        const struct text gap =
            all->count > first ? text_between(last_end, address.data) : TEXT("");
        if (text_equals(gap, TEXT(":")))
            continue; /* A stack pointer. */
        is_list &= is_separator(gap);
        all->count = is_list ? all->count : first;
        VECTOR_PUSH(&matches->arena, all,
                    (struct crash_match){&bare_format, address, {[FIELD_PC] = address}});
    }
    if (all->count != first + 1)
        return true;

    struct crash_match *only = &all->items[first];
    const struct text before = text_between(line.data, only->whole.data);
    const struct text index = only->fields[FIELD_INDEX] = bare_index_in(before);
    only->fields[FIELD_MODULE] =
        module_in(before, index, text_between(text_end(only->whole), text_end(line)));
    const bool follows_module = only->fields[FIELD_MODULE].data == last_word(before).data;
    all->count -=
        is_list ? !follows_module && is_labelled(before) : !ends_with_frame(line, only->whole);
    return all->count > first;
}

bool bare_is_marked(struct text line, const struct crash_match *match)
{
    return is_mark(last_word(text_between(line.data, match->whole.data)));
}

struct text bare_name_after(struct text rest)
{
    static const char *const ends[] = {" (",   " [",   " /",     " ./", " ../",
                                       " at ", " in ", " from ", " - ", " + "};
    text_take(&rest, TEXT(":"));
    if (rest.size == 0 || !is_blank(rest.data[0]))
        return TEXT("");
    /* eu-stack's "- 1", and abseil's size of the frame. */
    for (struct text after = rest = text_trim(rest), word;
         (word = text_take_word(&after)).size &&
         (isdigit((uint8_t)word.data[0]) || text_equals(word, TEXT("-")) ||
          text_equals(word, TEXT("(unknown)")));)
        rest = after;
    /* The sanitizers and gdb put "in" before a function, and boost before a module. */
    if (text_take(&rest, TEXT("in ")) && !text_find(rest, TEXT(" ")) && text_find(rest, TEXT("/")))
        return TEXT("");
    for (size_t i = 0; i < countof(ends); i++)
        rest = text_between(rest.data, text_find(rest, text_of(ends[i])) ?: text_end(rest));
    const bool is_name = rest.size && (is_in_word(rest.data[0]) || text_find(rest, TEXT("::")));
    return is_name && !text_equals(rest, TEXT("n/a")) ? rest : TEXT("");
}
