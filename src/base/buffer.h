/* Text under construction, in an arena. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

/* A buffer over fixed memory needs no arena, provided that BUFFER_SLACK bytes stay free. */
enum { BUFFER_SLACK = 8 };

struct buffer {
    char *items;
    size_t count, capacity;
    struct arena *arena;
};

static inline struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){buffer->items, buffer->count};
}

/* Adds SIZE bytes, for the caller to fill. */
static inline char *buffer_extend(struct buffer *buffer, size_t size)
{
    VECTOR_RESERVE(buffer->arena, buffer, size);
    char *const room = buffer->items + buffer->count;
    buffer->count += size;
    return room;
}

static inline void buffer_add(struct buffer *buffer, struct text text)
{
    if (text.size)
        memcpy(buffer_extend(buffer, text.size), text.data, text.size);
}

static inline void buffer_add_char(struct buffer *buffer, char character)
{
    *buffer_extend(buffer, 1) = character;
}

static inline void buffer_add_blanks(struct buffer *buffer, size_t count)
{
    if (count)
        memset(buffer_extend(buffer, count), ' ', count);
}

#define BUFFER_ADD(buffer, literal) buffer_add(buffer, TEXT(literal))

void buffer_add_decimal(struct buffer *buffer, uint64_t value);
void buffer_add_signed(struct buffer *buffer, int64_t value);

/* In lower case, with no prefix, and with zeros in front up to WIDTH digits, at most 16. */
void buffer_add_hex(struct buffer *buffer, uint64_t value, uint32_t width);

/* For what is not printed often. */
PRINTF_LIKE(2) void buffer_add_format(struct buffer *buffer, const char *format, ...);

/* Adds TEXT as text_escape has it. */
void buffer_add_printable(struct buffer *buffer, struct text text);

/* The same, and with \xNN for each byte that is not of a character in UTF-8. */
void buffer_add_unicode(struct buffer *buffer, struct text text);
