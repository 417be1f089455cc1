/* The one reader of binary input.
 *
 * A read past the end returns zero, sets `failed` and leaves the cursor at the
 * end, so a loop may read a whole record and check once. */
#pragma once

#include "base/text.h"

#include <endian.h>
#include <string.h>

/* For the few functions that the two hot loops are made of: inlining them keeps
 * the cursor in registers. */
#define HOT_INLINE [[gnu::always_inline]] static inline

struct cursor {
    const uint8_t *next, *end;
    bool big_endian;
    bool failed;
};

HOT_INLINE size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->next);
}

static inline struct cursor cursor_of(const void *bytes, size_t size, bool big_endian)
{
    return (struct cursor){bytes, (const uint8_t *)bytes + size, big_endian, false};
}

/* What is left. */
static inline struct text cursor_text(struct cursor cursor)
{
    return (struct text){(const char *)cursor.next, cursor_left(&cursor)};
}

/* For a reader that jumps ahead, which the processor's own prefetching cannot follow. */
HOT_INLINE void cursor_prefetch(const struct cursor *cursor)
{
    const uintptr_t line = CACHE_LINE, ahead = (uintptr_t)cursor->next + 16 * line;
    __builtin_prefetch((const void *)ahead);
    __builtin_prefetch((const void *)(ahead + line));
    __builtin_prefetch((const void *)(ahead + 2 * line));
}

HOT_INLINE void cursor_fail(struct cursor *cursor)
{
    cursor->next = cursor->end;
    cursor->failed = true;
}

/* Returns whether there were SIZE bytes to skip. */
HOT_INLINE bool cursor_skip(struct cursor *cursor, uint64_t size)
{
    if (__builtin_expect(size > cursor_left(cursor), false)) {
        cursor_fail(cursor);
        return false;
    }
    cursor->next += size;
    return true;
}

/* Skips SIZE bytes and returns a cursor over just those. */
HOT_INLINE struct cursor cursor_split(struct cursor *cursor, uint64_t size)
{
    const uint8_t *start = cursor->next;
    if (!cursor_skip(cursor, size))
        return *cursor;
    return (struct cursor){start, cursor->next, cursor->big_endian, cursor->failed};
}

HOT_INLINE uint8_t cursor_u8(struct cursor *cursor)
{
    return cursor_skip(cursor, 1) ? cursor->next[-1] : 0;
}

#define CURSOR_DEFINE_READER(bits)                                                                 \
    HOT_INLINE uint##bits##_t cursor_u##bits(struct cursor *cursor)                                \
    {                                                                                              \
        uint##bits##_t value = 0;                                                                  \
        if (cursor_skip(cursor, sizeof value))                                                     \
            memcpy(&value, cursor->next - sizeof value, sizeof value);                             \
        return cursor->big_endian ? be##bits##toh(value) : le##bits##toh(value);                   \
    }
CURSOR_DEFINE_READER(16)
CURSOR_DEFINE_READER(32)
CURSOR_DEFINE_READER(64)

/* An integer of SIZE bytes: 1, 2, 3, 4 or 8. */
HOT_INLINE uint64_t cursor_unsigned(struct cursor *cursor, uint64_t size)
{
    switch (size) {
    case 1:
        return cursor_u8(cursor);
    case 2:
        return cursor_u16(cursor);
    case 3: {
        const uint64_t first = cursor_u8(cursor);
        const uint64_t rest = cursor_u16(cursor);
        return cursor->big_endian ? first << 16 | rest : rest << 8 | first;
    }
    case 4:
        return cursor_u32(cursor);
    case 8:
        return cursor_u64(cursor);
    default:
        cursor_fail(cursor);
        return 0;
    }
}

/* A LEB128 number. Bits past the 64th are dropped. */
HOT_INLINE uint64_t cursor_leb(struct cursor *cursor, bool is_signed)
{
    uint8_t byte = cursor_u8(cursor);
    uint64_t value = byte & 0x7f;
    uint32_t shift = 7;
    while (__builtin_expect(byte & 0x80, false)) {
        byte = cursor_u8(cursor);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
    }
    if (is_signed && shift < 64)
        value |= -(uint64_t)(byte >> 6 & 1) << shift;
    return value;
}

HOT_INLINE uint64_t cursor_uleb(struct cursor *cursor)
{
    return cursor_leb(cursor, false);
}

/* In two's complement, so that adding it cannot overflow. */
HOT_INLINE uint64_t cursor_sleb(struct cursor *cursor)
{
    return cursor_leb(cursor, true);
}

/* A string that ends in a NUL; "" on failure. */
HOT_INLINE const char *cursor_string(struct cursor *cursor)
{
    const uint8_t *start = cursor->next;
    /* Strings in DWARF are too short to pay for a call of memchr. */
    while (cursor_u8(cursor)) {
    }
    return cursor->failed ? "" : (const char *)start;
}
