#include "output/json_writer.h"

static bool is_plain(char character)
{
    return character >= ' ' && character <= '~' && character != '"' && character != '\\';
}

void json_escape(struct buffer *out, struct text text)
{
    while (text.size) {
        size_t size = 0;
        while (size < text.size && is_plain(text.data[size]))
            size++;
        buffer_add(out, (struct text){text.data, size});
        text = text_after(text, size);
        if (text.size == 0)
            break;

        uint32_t point = 0;
        size = text_decode(text, &point);
        static const char specials[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
        const char *special =
            size == 1 ? memchr(specials, (int)point, sizeof specials - 1) : nullptr;
        if (special) {
            buffer_add_char(out, '\\');
            buffer_add_char(out, letters[special - specials]);
        } else if (size == 0 || point < 0xa0 || point == 0x2028 || point == 0x2029) {
            /* Some readers take the last two for the end of a line. */
            BUFFER_ADD(out, "\\u");
            buffer_add_hex(out, size ? point : 0xfffd, 4);
        } else {
            buffer_add(out, (struct text){text.data, size});
        }
        text = text_after(text, size ?: 1);
    }
}

static void new_line(const struct json *json)
{
    if (json->indents) {
        buffer_add_char(json->printer->out, '\n');
        buffer_add_blanks(json->printer->out, 2 * (size_t)json->depth);
    }
}

static struct buffer *begin(struct json *json, const char *key)
{
    struct buffer *out = json->printer->out;
    if (json->has_items)
        buffer_add_char(out, ',');
    json->has_items = true;
    if (json->depth)
        new_line(json);
    if (key) {
        buffer_add_char(out, '"');
        buffer_add(out, text_of(key));
        BUFFER_ADD(out, "\":");
        if (json->indents)
            buffer_add_char(out, ' ');
    }
    return out;
}

void json_open(struct json *json, const char *key, char bracket)
{
    buffer_add_char(begin(json, key), bracket);
    json->depth++;
    json->has_items = false;
}

void json_close(struct json *json, char bracket)
{
    json->depth--;
    if (json->has_items)
        new_line(json);
    buffer_add_char(json->printer->out, bracket);
    json->has_items = true;
}

void json_repeat(struct json *json, size_t start, size_t size)
{
    struct buffer *out = begin(json, nullptr);
    char *room = buffer_extend(out, size);
    memcpy(room, out->items + start, size);
}

void json_null(struct json *json, const char *key)
{
    BUFFER_ADD(begin(json, key), "null");
}

void json_number(struct json *json, const char *key, int64_t value)
{
    buffer_add_signed(begin(json, key), value);
}

/* Begins a string, and returns true; or if there is none, writes null. */
static bool begin_string(struct json *json, const char *key, bool is_present)
{
    if (is_present)
        buffer_add_char(begin(json, key), '"');
    else
        json_null(json, key);
    return is_present;
}

void json_address(struct json *json, const char *key, uint64_t value)
{
    struct buffer *out = begin(json, key);
    BUFFER_ADD(out, "\"0x");
    buffer_add_hex(out, value, 0);
    buffer_add_char(out, '"');
}

void json_text(struct json *json, const char *key, struct text value)
{
    if (begin_string(json, key, value.data)) {
        json_escape(json->printer->out, value);
        buffer_add_char(json->printer->out, '"');
    }
}

void json_string(struct json *json, const char *key, const char *value)
{
    json_text(json, key, value ? text_of(value) : (struct text){});
}

void json_name(struct json *json, const char *key, struct name *name)
{
    if (begin_string(json, key, name)) {
        print_name(json->printer, name);
        buffer_add_char(json->printer->out, '"');
    }
}

void json_file(struct json *json, const char *key, struct source_file *file)
{
    if (begin_string(json, key, file)) {
        print_file(json->printer, file);
        buffer_add_char(json->printer->out, '"');
    }
}
