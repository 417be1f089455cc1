/* Writing JSON. A KEY is null for an element of an array, or the whole value. */
#pragma once

#include "output/printer.h"

struct json {
    const struct printer *printer;
    bool indents;
    uint32_t depth;
    bool has_items; /* In the innermost open object or array. */
};

/* Adds the inside of a string. Each byte that is not UTF-8 becomes U+FFFD. */
void json_escape(struct buffer *out, struct text text);

/* BRACKET is '{' or '[' to open, and its mate to close; or '"' around a string that the caller
 * prints. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* An element that is the same as the SIZE bytes at START in the text so far. */
void json_repeat(struct json *json, size_t start, size_t size);

void json_null(struct json *json, const char *key);
void json_number(struct json *json, const char *key, int64_t value);

/* As a string, "0x1f", since JSON's numbers have only 53 bits. */
void json_address(struct json *json, const char *key, uint64_t value);

/* Each writes null for null. */
void json_text(struct json *json, const char *key, struct text value);
void json_string(struct json *json, const char *key, const char *value);
void json_name(struct json *json, const char *key, struct name *name);
void json_file(struct json *json, const char *key, struct source_file *file);
