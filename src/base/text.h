/* Borrowed pieces of text, and ways to take them apart.
 * Each text_take function consumes from the front, and only if it succeeds. */
#pragma once

#include "base/base.h"

#include <string.h>

struct text {
    const char *data;
    size_t size;
};

#define TEXT(literal) ((struct text){"" literal, sizeof(literal) - 1})

/* The two arguments of printf's "%.*s". */
#define TEXT_ARGUMENTS(text) (int)(text).size, (text).data

static inline struct text text_of(const char *string)
{
    return (struct text){string, strlen(string)};
}

static inline struct text text_between(const char *start, const char *end)
{
    return (struct text){start, (size_t)(end - start)};
}

static inline const char *text_end(struct text text)
{
    return text.data + text.size;
}

static inline struct text text_after(struct text text, size_t count)
{
    return (struct text){text.data + count, text.size - count};
}

static inline bool text_starts_with(struct text text, struct text prefix)
{
    return text.size >= prefix.size &&
           (prefix.size == 0 || memcmp(text.data, prefix.data, prefix.size) == 0);
}

static inline bool text_ends_with(struct text text, struct text suffix)
{
    return text.size >= suffix.size &&
           text_starts_with(text_after(text, text.size - suffix.size), suffix);
}

static inline bool text_equals(struct text a, struct text b)
{
    return a.size == b.size && text_starts_with(a, b);
}

/* Where PART, which is short and not empty, first occurs; or null. On a line of text,
 * memmem takes longer to prepare than this takes to search. */
static inline const char *text_find(struct text text, struct text part)
{
    while (text.size >= part.size) {
        const char *first = memchr(text.data, part.data[0], text.size);
        if (!first || text_starts_with(text_between(first, text_end(text)), part))
            return first;
        text = text_between(first + 1, text_end(text));
    }
    return nullptr;
}

/* Where CHARACTER last occurs, or null. */
static inline const char *text_find_last(struct text text, char character)
{
    return text.size ? memrchr(text.data, character, text.size) : nullptr;
}

static inline bool text_take(struct text *text, struct text prefix)
{
    if (!text_starts_with(*text, prefix))
        return false;
    *text = text_after(*text, prefix.size);
    return true;
}

/* Like text_take, from the back. */
static inline bool text_drop(struct text *text, struct text suffix)
{
    if (!text_ends_with(*text, suffix))
        return false;
    text->size -= suffix.size;
    return true;
}

static inline bool is_blank(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static inline struct text text_trim_end(struct text text)
{
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

static inline struct text text_trim(struct text text)
{
    while (text.size && is_blank(text.data[0]))
        text = text_after(text, 1);
    return text_trim_end(text);
}

static inline struct text without_byte_order_mark(struct text text)
{
    text_take(&text, TEXT("\xef\xbb\xbf"));
    return text;
}

/* What follows the last slash. */
struct text text_basename(struct text path);

/* Everything before the next blank, and the blanks after it. */
struct text text_take_word(struct text *text);

/* Everything before the next SEPARATOR, or to the end; the separator is consumed too. */
struct text text_take_field(struct text *text, char separator);

/* Digits in BASE, which is at most 16. Fails if there are none or they overflow. */
bool text_take_digits(struct text *text, uint32_t base, uint64_t *value);

/* Hex, with or without 0x. */
bool text_take_hex(struct text *text, uint64_t *value);

/* Whether the whole of TEXT is hex, with or without 0x. */
bool text_to_hex(struct text text, uint64_t *value);

/* Whether the whole of TEXT is a number as C writes it: 24, 0x18 or 030. */
bool text_to_number(struct text text, uint64_t *value);

/* The length of the UTF-8 sequence at the front of TEXT, which is not empty; 0 if it is invalid. */
size_t text_decode(struct text text, uint32_t *point);

/* How many bytes at the front hold no control character, in ASCII or UTF-8. */
size_t text_printable_span(struct text text);

enum { ESCAPE_SIZE = 4 };

/* Copies TEXT with each byte of a control character as \xNN, so that it can neither end a record
 * nor command a terminal. OUT needs ESCAPE_SIZE bytes for each, and one more.
 * Returns the end of the copy. */
char *text_escape(char *out, struct text text);

/* The bytes of an object without padding, as a key. */
#define TEXT_OF_OBJECT(object) ((struct text){(const char *)&(object), sizeof(object)})

uint64_t text_hash(struct text text);
