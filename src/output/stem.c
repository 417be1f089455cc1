#include "output/stem.h"

enum { RUST_HASH_SIZE = sizeof "::h0123456789abcdef" - 1 };

static bool is_suffix(struct text rest)
{
    static const char *const suffixes[] = {".cold",     ".part.", ".isra.",      ".constprop.",
                                           ".lto_priv", ".llvm.", ".localalias", ".__uniq."};
    for (size_t i = 0; rest.data[0] == '.' && i < countof(suffixes); i++)
        if (text_starts_with(rest, text_of(suffixes[i])))
            return true;
    return rest.data[0] == '@' ||
           (rest.size == RUST_HASH_SIZE && text_starts_with(rest, TEXT("::h")) &&
            text_to_hex(text_after(rest, 3), &(uint64_t){}));
}

/* Takes all up to the bracket that closes the one at the front. */
static void skip_brackets(struct text *rest)
{
    size_t depth = 0;
    do {
        if (text_take(rest, TEXT("->")))
            continue;
        const char character = rest->data[0];
        depth += character == '(' || character == '<' || character == '[' || character == '{';
        depth -= character == ')' || character == '>' || character == ']' || character == '}';
        *rest = text_after(*rest, 1);
    } while (depth && rest->size);
}

struct text stem_of(struct text name, struct arena *arena)
{
    char *const stem = arena_allocate(arena, name.size), *end = stem;
    for (struct text rest = name; rest.size && !is_suffix(rest);) {
        const char *start = rest.data, character = *start;
        if (character == 'o' && (end == stem || end[-1] == ':') &&
            text_take(&rest, TEXT("operator"))) {
            /* Its own brackets are not for skipping. */
            const char *parameters =
                rest.size ? text_find(text_after(rest, 1), TEXT("(")) : nullptr;
            rest = text_between(parameters ?: text_end(rest), text_end(rest));
        } else if (character == '(' || character == '<' || character == '[' || character == '{') {
            skip_brackets(&rest);
            /* But the type in Rust's <T as Trait>::f stays, and that in Go's p.(*T).f. */
            if (start == name.data ? character != '<' : start[-1] != '.')
                continue;
        } else if (character == ' ') {
            rest = text_after(rest, 1);
            const bool is_qualifier = text_take(&rest, TEXT("const")) ||
                                      text_take(&rest, TEXT("volatile")) ||
                                      text_take(&rest, TEXT("&&")) || text_take(&rest, TEXT("&"));
            if (!is_qualifier && !text_starts_with(rest, TEXT("[")))
                end = stem; /* That was the return type. */
            continue;
        } else {
            rest = text_after(rest, 1);
        }
        end = mempcpy(end, start, (size_t)(rest.data - start));
    }
    return text_between(stem, end);
}
