#include "base/buffer.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

/* Numbers are a quarter of all output, and how many digits one has is a branch that no
 * processor predicts. So eight digits are worked out at once, one in each byte of a word,
 * with the first in the lowest. This adds the last SIZE of them. */
static void add_digits(struct buffer *buffer, uint64_t characters, size_t size)
{
    characters = htole64(characters >> 8 * (8 - size));
    memcpy(buffer_extend(buffer, 8), &characters, 8);
    buffer->count -= 8 - size;
}

static constexpr uint64_t EACH_BYTE = 0x0101010101010101ULL;

/* The digits of a VALUE below 10^8. The multiplications divide by 100 and by 10. */
static uint64_t decimal_digits(uint64_t value)
{
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

// NOLINTNEXTLINE(misc-no-recursion): three calls at most.
void buffer_add_decimal(struct buffer *buffer, uint64_t value)
{
    const uint64_t limit = 100000000;
    if (value >= limit)
        buffer_add_decimal(buffer, value / limit);
    const uint64_t digits = decimal_digits(value % limit);
    const size_t zeros = value >= limit ? 0 : (size_t)__builtin_ctzll(digits | 1ULL << 56) / 8;
    add_digits(buffer, digits + '0' * EACH_BYTE, 8 - zeros);
}

void buffer_add_signed(struct buffer *buffer, int64_t value)
{
    if (value < 0)
        buffer_add_char(buffer, '-');
    buffer_add_decimal(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

static uint64_t hex_characters(uint32_t value)
{
    uint64_t digits = value;
    digits = (digits >> 16 | digits << 32) & 0x0000ffff0000ffff;
    digits = (digits >> 8 | digits << 16) & 0x00ff00ff00ff00ff;
    digits = (digits >> 4 | digits << 8) & 0x0f * EACH_BYTE;
    const uint64_t letters = (digits + 6 * EACH_BYTE) >> 4 & EACH_BYTE;
    return digits + '0' * EACH_BYTE + ('a' - '0' - 10) * letters;
}

void buffer_add_hex(struct buffer *buffer, uint64_t value, uint32_t width)
{
    const size_t size = MAX(width, (67U - (uint32_t)__builtin_clzll(value | 1)) / 4);
    if (size > 8)
        add_digits(buffer, hex_characters((uint32_t)(value >> 32)), size - 8);
    add_digits(buffer, hex_characters((uint32_t)value), MIN(size, 8));
}

void buffer_add_format(struct buffer *buffer, const char *format, ...)
{
    for (size_t room = 1;;) {
        VECTOR_RESERVE(buffer->arena, buffer, room);
        va_list arguments;
        va_start(arguments);
        room = buffer->capacity - buffer->count;
        const size_t size =
            (size_t)vsnprintf(buffer->items + buffer->count, room, format, arguments);
        va_end(arguments);
        if (size < room) {
            buffer->count += size;
            return;
        }
        room = size + 1;
    }
}

void buffer_add_printable(struct buffer *buffer, struct text text)
{
    if (text_printable_span(text) == text.size) {
        buffer_add(buffer, text);
        return;
    }
    char *room = buffer_extend(buffer, ESCAPE_SIZE * text.size + 1);
    buffer->count = (size_t)(text_escape(room, text) - buffer->items);
}

void buffer_add_unicode(struct buffer *buffer, struct text text)
{
    while (text.size) {
        size_t valid = 0, size = 0;
        /* XML has no place for U+FFFE or U+FFFF. */
        for (uint32_t point = 0; valid < text.size &&
                                 (size = text_decode(text_after(text, valid), &point)) &&
                                 (point | 1) != 0xffff;)
            valid += size;
        buffer_add_printable(buffer, (struct text){text.data, valid});
        if (valid == text.size)
            return;
        BUFFER_ADD(buffer, "\\x");
        buffer_add_hex(buffer, (uint8_t)text.data[valid], 2);
        text = text_after(text, valid + 1);
    }
}
