#include "input/list/syntax.h"

#include <ctype.h>
#include <strings.h>

/* Text pasted from a web page or a chat has no-break spaces. */
static bool take_separator(struct text *text)
{
    if (text->size && (is_blank(text->data[0]) || text->data[0] == ',')) {
        *text = text_after(*text, 1);
        return true;
    }
    return text_take(text, TEXT("\xc2\xa0"));
}

static bool take_separators(struct text *text)
{
    const size_t before = text->size;
    while (take_separator(text)) {
    }
    return text->size < before;
}

bool syntax_take_number(struct text *text, struct text *token, uint64_t *value)
{
    struct text rest = *text;
    take_separators(&rest);
    const char *start = rest.data;
    const bool is_negative = !text_take(&rest, TEXT("+")) && text_take(&rest, TEXT("-"));
    if (!text_take_hex(&rest, value))
        return false;
    /* Firmware gives each frame as PC:SP. */
    struct text after = rest;
    if (text_take(&after, TEXT(":0x")) && text_take_digits(&after, 16, &(uint64_t){}))
        rest = after;
    *token = text_between(start, rest.data);
    if (!take_separators(&rest) && rest.size)
        return false;
    *value = is_negative ? -*value : *value;
    *text = rest;
    return true;
}

static bool is_numbers(struct text text)
{
    while (syntax_take_number(&text, &(struct text){}, &(uint64_t){}))
        if (text.size == 0)
            return true;
    return false;
}

static bool starts_with_quote(struct text text)
{
    return text.size && (text.data[0] == '"' || text.data[0] == '\'');
}

struct text syntax_take_quotable(struct text *text)
{
    if (!starts_with_quote(*text))
        return text_take_word(text);
    const char quote = text->data[0];
    *text = text_after(*text, 1);
    const struct text quoted = text_take_field(text, quote);
    *text = text_trim(*text);
    return quoted;
}

struct module_syntax syntax_take_module(struct text *text)
{
    struct text rest = *text;
    const bool is_quoted = starts_with_quote(rest);
    const struct text word = syntax_take_quotable(&rest);
    const struct text tag = TEXT("BUILDID:");
    struct module_syntax module = {};
    if (rest.size == 0 || word.size == 0)
        return module;
    if (word.size > tag.size && strncasecmp(word.data, tag.data, tag.size) == 0)
        module.build_id = text_after(word, tag.size);
    else if (is_quoted || (text_find(word, TEXT("/")) && !syntax_parse_address(word).has_size &&
                           !text_find(word, TEXT("operator/"))))
        module.path = word;
    else
        return module;
    *text = rest;
    return module;
}

/* Splits a signed number, or the kernel's "+0xOFF/0xSIZE", off the end of TEXT. */
static struct address_syntax parse_offset(struct text text)
{
    struct address_syntax syntax = {ADDRESS_SYMBOL, .name = text};
    const char *sign = text_end(text);
    while (sign > text.data && sign[-1] != '+' && sign[-1] != '-')
        sign--;
    if (sign <= text.data + 1)
        return syntax;

    struct text size = text_between(sign, text_end(text));
    const bool has_size = text_find(size, TEXT("/")) != nullptr;
    uint64_t offset = 0;
    if (!text_to_number(text_trim(text_take_field(&size, '/')), &offset) ||
        (has_size && !text_to_number(size, &syntax.size)))
        return syntax;
    syntax.name = text_trim(text_between(text.data, sign - 1));
    syntax.offset = sign[-1] == '-' ? -offset : offset;
    syntax.has_offset = true;
    syntax.has_size = has_size;
    return syntax;
}

struct address_syntax syntax_parse_address(struct text text)
{
    if (is_numbers(text))
        return (struct address_syntax){.kind = ADDRESS_NUMBERS};
    struct address_syntax syntax = parse_offset(text);
    struct text inside = syntax.name;
    if (text_take(&inside, TEXT("("))) {
        const struct text name = text_take_field(&inside, ')');
        const bool is_closed = text_end(name) < text_end(syntax.name);
        if (is_closed && !text_find(name, TEXT(" ")) && !syntax.has_size &&
            (inside.size == 0 || (!syntax.has_offset && text_to_number(inside, &syntax.offset)))) {
            syntax.kind = ADDRESS_SECTION;
            syntax.name = name;
            return syntax;
        }
    }
    if (syntax.name.size == 0 || isdigit((unsigned char)syntax.name.data[0]) ||
        syntax.name.data[0] == '#')
        syntax.kind = ADDRESS_INVALID;
    return syntax;
}

static bool is_frame_number(struct text text)
{
    return text_take(&text, TEXT("#")) && text_take_digits(&text, 10, &(uint64_t){}) && text.size &&
           is_blank(text.data[0]);
}

bool syntax_is_void(struct text text)
{
    while (text_take(&text, TEXT("\xc2\xa0")))
        text = text_trim(text);
    return text.size == 0 || (text.data[0] == '#' && !is_frame_number(text));
}

const char *syntax_suggest_option(struct text text)
{
    struct text rest = text;
    if (syntax_take_number(&rest, &(struct text){}, &(uint64_t){}) &&
        text_ends_with(rest, TEXT(")")))
        return "--perf";
    if (is_frame_number(text) || text_find(text, TEXT("[0x")) || text_find(text, TEXT("/0x")) ||
        text_find(text, TEXT("{{{")) || text_find(text, TEXT("segfault at")))
        return "--annotate";

    /* The header of a sample has a time stamp: "7960.236456:". */
    for (rest = text; rest.size;) {
        struct text word = text_take_word(&rest);
        if (text_take_digits(&word, 10, &(uint64_t){}) && text_take(&word, TEXT(".")) &&
            text_take_digits(&word, 10, &(uint64_t){}) && text_equals(word, TEXT(":")))
            return "--perf";
    }
    return nullptr;
}

bool syntax_digest_hex(void *, struct text line, union digest *digest, struct worker *)
{
    return text_to_hex(line, &digest->number);
}
