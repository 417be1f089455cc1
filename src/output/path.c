#include "output/path.h"

static void add_directory(struct buffer *out, const char *directory)
{
    buffer_add(out, text_of(directory));
    buffer_add_char(out, '/');
}

/* The longest prefix that is a whole directory of PATH; of equal ones, the last. */
static const struct prefix_map *find_map(const struct style *style, struct text path)
{
    const struct prefix_map *best = NULL;
    for (size_t i = 0; i < style->prefix_map_count; i++) {
        const struct prefix_map *map = &style->prefix_maps[i];
        struct text rest = path;
        if (text_take(&rest, map->from) && (!best || map->from.size >= best->from.size) &&
            (rest.size == 0 || rest.data[0] == '/' || map->from.size == 0 ||
             text_ends_with(map->from, TEXT("/"))))
            best = map;
    }
    return best;
}

static void apply_maps(struct buffer *out, size_t start, const struct style *style)
{
    const struct text path = text_after(buffer_text(out), start);
    const struct prefix_map *map = find_map(style, path);
    if (!map)
        return;
    struct text rest = text_after(path, map->from.size);
    rest.data = arena_copy(out->arena, rest.data, rest.size);
    out->count = start;

    /* Either side may have been given with or without its final slash. */
    struct text to = map->to;
    const bool is_directory = text_take(&rest, TEXT("/")) || text_ends_with(map->from, TEXT("/"));
    buffer_add(out, to);
    if (is_directory && to.size && !text_ends_with(to, TEXT("/")))
        buffer_add_char(out, '/');
    buffer_add(out, rest);
}

void path_add(struct buffer *out, const struct source_file *file, const char *base,
              const struct style *style)
{
    if (style->paths == PATH_BASE_NAME) {
        buffer_add(out, text_basename(text_of(file->name)));
        return;
    }
    const char *directory = file->name[0] == '/' ? NULL : file->directory;
    const bool is_real = style->paths == PATH_REAL || style->prefix_map_count;
    if (is_real && directory && !*directory)
        directory = NULL;
    if (style->paths == PATH_AS_COMPILED && directory == file->first_directory)
        directory = NULL;
    const bool is_absolute = directory ? directory[0] == '/' || !*directory : file->name[0] == '/';
    if (is_real && base && (!*base || (directory && strcmp(directory, base) == 0)))
        base = NULL;

    const size_t start = out->count;
    if (base && !is_absolute && style->paths < PATH_RELATIVE)
        add_directory(out, base);
    if (directory)
        add_directory(out, directory);
    buffer_add(out, text_of(file->name));
    apply_maps(out, start, style);
}
