#include "output/shorten.h"

#include <ctype.h>

static bool is_in_word(char character)
{
    return isalnum((uint8_t)character) || character == '_' || (uint8_t)character >= 0x80;
}

/* Takes a word, and if that is "operator", any brackets in its sign: those come in no pairs.
 * Returns whether it is. */
static bool take_word(struct text *rest)
{
    static const char *const signs[] = {
        "<=>", "<<=", ">>=", "<<", ">>", "<=", ">=", "->", "<", ">", "()", "[]"};
    const char *start = rest->data;
    while (rest->size && is_in_word(rest->data[0]))
        *rest = text_after(*rest, 1);
    if (!text_equals(text_between(start, rest->data), TEXT("operator")))
        return false;
    for (size_t i = 0; i < countof(signs) && !text_take(rest, text_of(signs[i])); i++) {
    }
    return true;
}

void skip_brackets(struct text *rest)
{
    /* Between round ones, the others may be comparisons. */
    size_t angles = 0, others = 0;
    do {
        if (text_take(rest, TEXT("->")))
            continue;
        if (is_in_word(rest->data[0])) {
            take_word(rest);
            continue;
        }
        const char character = rest->data[0];
        others += character == '(' || character == '[' || character == '{';
        others -= others && (character == ')' || character == ']' || character == '}');
        angles += !others && character == '<';
        angles -= !others && angles && character == '>';
        *rest = text_after(*rest, 1);
    } while ((angles || others) && rest->size);
}

/* That of a template comes before the last blank outside any brackets. */
static struct text without_return_type(struct text name)
{
    for (struct text rest = name; rest.size && !take_word(&rest) && rest.size;) {
        if (text_take(&rest, TEXT(" ")))
            name = rest;
        else
            skip_brackets(&rest);
    }
    return name;
}

struct text without_parameters(struct text name)
{
    struct text rest = text_between(name.data, text_find(name, TEXT(" [clone ")) ?: text_end(name));
    while (text_drop(&rest, TEXT(" const")) || text_drop(&rest, TEXT(" volatile")) ||
           text_drop(&rest, TEXT(" &")) || text_drop(&rest, TEXT(" &&"))) {
    }
    size_t depth = 0;
    for (size_t at = rest.size; at > 1 && (depth || rest.data[at - 1] == ')');) {
        at--;
        depth += (size_t)(rest.data[at] == ')') - (size_t)(rest.data[at] == '(');
        if (depth)
            continue;
        struct text before = rest = (struct text){rest.data, at};
        if (text_drop(&before, TEXT("operator")) &&
            (before.size == 0 || !is_in_word(before.data[before.size - 1])))
            return name;
        return text_ends_with(rest, TEXT(">")) ? without_return_type(rest) : rest;
    }
    return name;
}

/* Whether the REST of a name, which follows the character BEFORE, starts with arguments. */
static bool is_at_arguments(struct text rest, char before)
{
    /* Rust's "::<impl Trait for Type>" is a scope, and "::<Type>" is not. */
    if (text_starts_with(rest, TEXT("::<")))
        return !text_starts_with(rest, TEXT("::<impl "));
    if (rest.data[0] == '[')
        return text_starts_with(rest, TEXT("[go.shape.")) || text_starts_with(rest, TEXT("[...]"));
    return rest.data[0] == '<' && (is_in_word(before) || before == ']' || before == '}');
}

void add_without_arguments(struct buffer *out, struct text name)
{
    for (struct text rest = name; rest.size;) {
        const char *start = rest.data;
        if (take_word(&rest)) {
            /* Whatever sign it has, arguments may follow that, after a blank if need be. */
            while (rest.size && rest.data[0] && strchr("+-*/%^&|~!=,", rest.data[0]) &&
                   rest.data - start < (ptrdiff_t)sizeof "operator+")
                rest = text_after(rest, 1);
            buffer_add(out, text_between(start, rest.data));
            if (text_starts_with(rest, TEXT(" <")))
                rest = text_after(rest, 1);
            if (text_starts_with(rest, TEXT("<")))
                skip_brackets(&rest);
        } else if (rest.data > start) {
            buffer_add(out, text_between(start, rest.data));
        } else if (is_at_arguments(rest, start > name.data ? start[-1] : ' ')) {
            text_take(&rest, TEXT("::"));
            skip_brackets(&rest);
        } else {
            buffer_add_char(out, *start);
            rest = text_after(rest, 1);
        }
    }
}
