/* The syntax of a line of addresses. This only takes text apart. */
#pragma once

#include "input/lookahead.h"

enum address_kind {
    ADDRESS_INVALID,
    ADDRESS_NUMBERS, /* One or more, in hex: see syntax_take_number. */
    ADDRESS_SYMBOL,  /* name, name+offset, name-offset or name+offset/size */
    ADDRESS_SECTION, /* (name)+offset */
};

struct address_syntax {
    enum address_kind kind;
    struct text name;
    uint64_t offset; /* In two's complement. */
    bool has_offset, has_size;
    uint64_t size;
};

/* The module at the start of a line. Both are empty if there is none. */
struct module_syntax {
    struct text path, build_id;
};

/* Takes the next of several hex numbers, and the blanks or commas after it. */
bool syntax_take_number(struct text *text, struct text *token, uint64_t *value);

/* Takes a quoted path, a path with a slash in it, or BUILDID:HEX, if something follows. */
struct module_syntax syntax_take_module(struct text *text);

/* Takes a word, or anything between a pair of quotes; and the blanks after it. */
struct text syntax_take_quotable(struct text *text);

struct address_syntax syntax_parse_address(struct text text);

/* Whether TEXT, which is trimmed, is empty or a comment. "#0 ..." is a stack frame. */
bool syntax_is_void(struct text text);

/* The option that would make sense of TEXT, which is no address; or null. */
const char *syntax_suggest_option(struct text text);

/* For a `struct digester`: the number in a LINE that is one in hex, and has no blanks. */
bool syntax_digest_hex(void *context, struct text line, union digest *digest,
                       struct worker *worker);
