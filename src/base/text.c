#include "base/text.h"

#include <isa-l/crc64.h>
#include <stdckdint.h>
#include <stdio.h>

struct text text_basename(struct text path)
{
    const char *slash = text_find_last(path, '/');
    return slash ? text_between(slash + 1, text_end(path)) : path;
}

struct text text_take_word(struct text *text)
{
    struct text word = {text->data, 0};
    while (word.size < text->size && !is_blank(word.data[word.size]))
        word.size++;
    *text = text_after(*text, word.size);
    while (text->size && is_blank(text->data[0]))
        *text = text_after(*text, 1);
    return word;
}

struct text text_take_field(struct text *text, char separator)
{
    const char *end = text->size ? memchr(text->data, separator, text->size) : nullptr;
    const struct text field = end ? text_between(text->data, end) : *text;
    *text = text_after(*text, field.size + (end != nullptr));
    return field;
}

/* Each digit's value, plus one. A table, since whether a hex digit is a letter
 * is a branch that no processor predicts. */
static const uint8_t digit_values[256] = {
    ['0'] = 1,  2,  3,  4,  5,  6,  7, 8, 9, 10, //
    ['A'] = 11, 12, 13, 14, 15, 16,              //
    ['a'] = 11, 12, 13, 14, 15, 16,
};

bool text_take_digits(struct text *text, uint32_t base, uint64_t *value)
{
    uint64_t number = 0;
    size_t size = 0;
    for (; size < text->size; size++) {
        const uint32_t digit = digit_values[(uint8_t)text->data[size]] - 1U;
        if (digit >= base)
            break;
        if (ckd_mul(&number, number, base) || ckd_add(&number, number, digit))
            return false;
    }
    if (size == 0)
        return false;
    *text = text_after(*text, size);
    *value = number;
    return true;
}

static bool take_hex_prefix(struct text *text)
{
    return text_take(text, TEXT("0x")) || text_take(text, TEXT("0X"));
}

bool text_take_hex(struct text *text, uint64_t *value)
{
    struct text rest = *text;
    take_hex_prefix(&rest);
    if (!text_take_digits(&rest, 16, value))
        return false;
    *text = rest;
    return true;
}

bool text_to_hex(struct text text, uint64_t *value)
{
    return text_take_hex(&text, value) && text.size == 0;
}

bool text_to_number(struct text text, uint64_t *value)
{
    const uint32_t base = take_hex_prefix(&text) ? 16 : text_starts_with(text, TEXT("0")) ? 8 : 10;
    return text_take_digits(&text, base, value) && text.size == 0;
}

size_t text_decode(struct text text, uint32_t *point)
{
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.data;
    *point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    const size_t size = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if (size < 2 || size > 4 || size > text.size)
        return 0;
    *point &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | (bytes[i] & 0x3f);
    }
    const bool is_surrogate = *point >= 0xd800 && *point <= 0xdfff;
    return *point >= least[size] && *point <= 0x10ffff && !is_surrogate ? size : 0;
}

size_t text_printable_span(struct text text)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    size_t at = 0;
    for (; at < text.size; at++) {
        if (bytes[at] - 0x20U < 0x7f - 0x20)
            continue;
        /* 0x80 to 0x9f start escape sequences on some terminals, as bytes or as UTF-8. */
        const bool is_stray = bytes[at] < 0xa0 && (at == 0 || bytes[at - 1] < 0x80);
        if (bytes[at] < 0x80 || is_stray ||
            (bytes[at] == 0xc2 && at + 1 < text.size && bytes[at + 1] - 0x80U < 0x20))
            break;
    }
    return at;
}

char *text_escape(char *out, struct text text)
{
    while (text.size) {
        size_t done = text_printable_span(text);
        out = mempcpy(out, text.data, done);
        const size_t end =
            done == text.size ? done : done + ((uint8_t)text.data[done] == 0xc2 ? 2 : 1);
        for (; done < end; done++)
            out += sprintf(out, "\\x%02x", (uint8_t)text.data[done]);
        text = text_after(text, end);
    }
    return out;
}

uint64_t text_hash(struct text text)
{
    return crc64_ecma_refl(0, (const unsigned char *)text.data, text.size);
}
