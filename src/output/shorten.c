#include "output/shorten.h"

#include <ctype.h>

/* The brackets in an operator's name come in no pairs. */
static bool take_operator(struct text *rest)
{
    static const char *const signs[] = {"<=>", "<<=", ">>=", "<<", ">>",
                                        "<=",  ">=",  "->",  "<",  ">"};
    if (!text_take(rest, TEXT("operator")))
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
        if (text_take(rest, TEXT("->")) || take_operator(rest))
            continue;
        const char character = rest->data[0];
        others += character == '(' || character == '[' || character == '{';
        others -= others && (character == ')' || character == ']' || character == '}');
        angles += !others && character == '<';
        angles -= !others && angles && character == '>';
        *rest = text_after(*rest, 1);
    } while ((angles || others) && rest->size);
}

struct text without_parameters(struct text name)
{
    struct text rest = name;
    const char *clone = text_find(rest, TEXT(" [clone "));
    rest = clone ? text_between(rest.data, clone) : rest;
    text_drop(&rest, TEXT(" const"));
    size_t depth = 0;
    for (size_t at = rest.size; at > 1 && (depth || rest.data[at - 1] == ')');) {
        at--;
        depth += (size_t)(rest.data[at] == ')') - (size_t)(rest.data[at] == '(');
        if (depth == 0)
            return text_ends_with((struct text){rest.data, at}, TEXT("operator"))
                       ? name
                       : (struct text){rest.data, at};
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
    return rest.data[0] == '<' && (isalnum((uint8_t)before) || before == '_' || before == ']' ||
                                   before == '}' || (uint8_t)before >= 0x80);
}

void add_without_arguments(struct buffer *out, struct text name)
{
    for (struct text rest = name; rest.size;) {
        const char *start = rest.data;
        if (take_operator(&rest)) {
            /* Whatever sign it has, arguments may follow that, after a blank if need be. */
            while (rest.size && rest.data[0] && strchr("()[]+-*/%^&|~!=,", rest.data[0]) &&
                   rest.data - start < (ptrdiff_t)sizeof "operator(")
                rest = text_after(rest, 1);
            buffer_add(out, text_between(start, rest.data));
            if (text_starts_with(rest, TEXT(" <")))
                rest = text_after(rest, 1);
            if (text_starts_with(rest, TEXT("<")))
                skip_brackets(&rest);
        } else if (is_at_arguments(rest, start > name.data ? start[-1] : ' ')) {
            text_take(&rest, TEXT("::"));
            skip_brackets(&rest);
        } else {
            buffer_add_char(out, *start);
            rest = text_after(rest, 1);
        }
    }
}
