#include "output/excerpt.h"

#include "output/path.h"

#include <sys/param.h>

enum {
    NUMBER_WIDTH = 6,
    /* Generated code may be all on one line, which would then be printed for every frame. */
    MAX_LINE_SIZE = 1000,
};

struct source_text {
    struct text key; /* Its path, and whatever tells it from others that had that. */
    VECTOR(struct text) lines;
};

static struct text path_in(const struct source_file *file, const struct style *style,
                           struct arena *arena)
{
    struct buffer path = {.arena = arena};
    path_add(&path, file, file->unit_directory,
             &(struct style){.paths = PATH_REAL,
                             .prefix_maps = style->prefix_maps,
                             .prefix_map_count = style->prefix_map_count});
    buffer_add_char(&path, '\0');
    return buffer_text(&path);
}

/* A line ends as compilers have it: at LF, CRLF or CR. */
static void split(struct source_text *source, struct text text, struct arena *arena)
{
    text = without_byte_order_mark(text);
    while (text.size) {
        struct text line = text_take_field(&text, '\n');
        text_drop(&line, TEXT("\r"));
        do {
            struct text part = text_take_field(&line, '\r');
            part.size = MIN(part.size, MAX_LINE_SIZE);
            VECTOR_PUSH(arena, &source->lines, part);
        } while (line.size);
    }
}

static struct source_text *load(struct excerpts *excerpts, const struct printer *printer,
                                const struct source_file *file)
{
    struct arena *scratch = &printer->worker->scratch;
    ARENA_SCOPE(scratch);
    const struct text path = path_in(file, printer->style, scratch);
    struct buffer key = {.arena = scratch};
    buffer_add(&key, path);
    buffer_add(&key, TEXT_OF_OBJECT(file->contents));
    buffer_add(&key, file->md5 ? (struct text){(const char *)file->md5, MD5_SIZE}
                               : printer->request->ref->build_id);
    const uint64_t hash = text_hash(buffer_text(&key));
    struct source_text *source = table_find_text(&excerpts->by_path, hash, buffer_text(&key));
    if (source)
        return source;
    struct arena *arena = &excerpts->arena;
    source = ARENA_NEW(arena, struct source_text, .key = arena_text(arena, buffer_text(&key)));
    split(source,
          request_source(printer->batch, printer->request, file, path.data,
                         path_in(file, &(struct style){}, scratch).data, arena),
          arena);
    return table_add(&excerpts->by_path, hash, source, arena);
}

void excerpts_clear(struct excerpts *excerpts)
{
    arena_clear(&excerpts->arena);
    excerpts->by_file = excerpts->by_path = (struct table){};
}

void excerpts_add(const struct printer *printer, const struct source_file *file)
{
    struct excerpts *excerpts = printer->excerpts;
    if (file && !table_find(&excerpts->by_file, (uintptr_t)file))
        table_add(&excerpts->by_file, (uintptr_t)file, load(excerpts, printer, file),
                  &excerpts->arena);
}

void excerpts_add_all(struct printer *printer)
{
    const struct batch *batch = printer->batch;
    for (size_t i = 0; i < batch->requests.count; i++) {
        const struct answer answer = printer_answer(printer, &batch->requests.items[i]);
        struct level level = level_first(&answer);
        do
            excerpts_add(printer, level.place.file);
        while (level_next(&level));
    }
}

struct excerpt excerpt_of(const struct printer *printer, const struct source_file *file,
                          uint64_t first, uint64_t last)
{
    const struct source_text *source = table_find(&printer->excerpts->by_file, (uintptr_t)file);
    last = source ? MIN(last, source->lines.count) : 0;
    return source && first <= last ? (struct excerpt){source->lines.items + first - 1,
                                                      (uint32_t)first, (uint32_t)(last - first + 1)}
                                   : (struct excerpt){};
}

struct excerpt excerpt_around(const struct printer *printer, struct place place)
{
    const uint64_t line = place.line, context = printer->style->context;
    if (line == 0 || !excerpt_of(printer, place.file, line, line).lines)
        return (struct excerpt){};
    return excerpt_of(printer, place.file, line - MIN(context, line - 1), line + context);
}

void excerpt_add_line(struct buffer *out, struct text line)
{
    for (; text_find(line, TEXT("\t")); buffer_add_char(out, '\t'))
        buffer_add_printable(out, text_take_field(&line, '\t'));
    buffer_add_printable(out, line);
}

static void print_margin(struct buffer *out, size_t indent, uint32_t number, bool is_marked)
{
    size_t digits = 0;
    for (uint32_t rest = number; rest; rest /= 10)
        digits++;
    buffer_add_blanks(out, indent);
    buffer_add_char(out, is_marked ? '>' : ' ');
    buffer_add_blanks(out, NUMBER_WIDTH - MIN(digits, NUMBER_WIDTH));
    if (number)
        buffer_add_decimal(out, number);
    BUFFER_ADD(out, " |");
}

/* A column counts bytes. The line's own tabs are repeated, so that they may be of any width. */
static void print_caret(const struct printer *printer, struct text before)
{
    struct buffer *out = printer->out;
    const size_t start = out->count;
    excerpt_add_line(out, before);
    size_t end = start;
    for (size_t i = start; i < out->count; i++)
        if (((uint8_t)out->items[i] & 0xc0) != 0x80)
            out->items[end++] = out->items[i] == '\t' ? '\t' : ' ';
    out->count = end;
    paint(printer, CARET_COLOUR);
    buffer_add_char(out, '^');
    paint(printer, NO_COLOUR);
}

void print_any_excerpt(const struct printer *printer, struct place place, size_t indent,
                       struct text ending)
{
    struct buffer *out = printer->out;
    const struct excerpt excerpt = excerpt_around(printer, place);
    for (uint32_t i = 0; i < excerpt.count; i++) {
        const struct text line = excerpt.lines[i];
        const bool is_marked = excerpt.first + i == place.line;
        print_margin(out, indent, excerpt.first + i, is_marked);
        buffer_add_blanks(out, line.size > 0);
        if (is_marked)
            paint(printer, LINE_COLOUR);
        excerpt_add_line(out, line);
        if (is_marked)
            paint(printer, NO_COLOUR);
        buffer_add(out, ending);
        if (is_marked && place.column && place.column <= line.size + 1) {
            print_margin(out, indent, 0, false);
            buffer_add_char(out, ' ');
            print_caret(printer, (struct text){line.data, place.column - 1});
            buffer_add(out, ending);
        }
    }
}
