#include "base/buffer.h"

#include <sys/param.h>

void buffer_add_decimal(struct buffer *buffer, uint64_t value)
{
    size_t size = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        size++;
    char *digits = buffer_extend(buffer, size);
    for (; size > 0; value /= 10)
        digits[--size] = (char)('0' + value % 10);
}

void buffer_add_signed(struct buffer *buffer, int64_t value)
{
    if (value < 0)
        buffer_add_char(buffer, '-');
    buffer_add_decimal(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void buffer_add_hex(struct buffer *buffer, uint64_t value, uint32_t width)
{
    size_t size = MAX(width, (67U - (uint32_t)__builtin_clzll(value | 1)) / 4);
    char *digits = buffer_extend(buffer, size);
    for (; size > 0; value >>= 4)
        digits[--size] = "0123456789abcdef"[value & 0xf];
}

void buffer_add_printable(struct buffer *buffer, struct text text)
{
    for (;;) {
        const size_t span = text_printable_span(text);
        buffer_add(buffer, (struct text){text.data, span});
        if (span == text.size)
            return;
        const size_t end = span + ((uint8_t)text.data[span] < 0x80 ? 1 : 2);
        for (size_t i = span; i < end; i++) {
            BUFFER_ADD(buffer, "\\x");
            buffer_add_hex(buffer, (uint8_t)text.data[i], 2);
        }
        text = text_after(text, end);
    }
}
