#include "output/path.h"

#include "base/windows_path.h"

#include <ctype.h>

static bool is_absolute(const char *path)
{
    return path[0] == '/' || path_is_of_windows(path);
}

static void add_directory(struct buffer *out, const char *directory)
{
    const struct text text = text_of(directory);
    buffer_add(out, text);
    if (!path_is_of_windows(directory) || !is_either_slash(text.data[text.size - 1]))
        buffer_add_char(out, '/');
}

/* Windows tells neither the two slashes nor the two cases apart. */
static int fold(char character, bool is_of_windows)
{
    return !is_of_windows ? character : character == '\\' ? '/' : tolower((uint8_t)character);
}

static bool ends_with_slash(struct text text, bool is_of_windows)
{
    return text.size && fold(text.data[text.size - 1], is_of_windows) == '/';
}

/* Whether PREFIX is a whole directory of PATH. */
static bool is_directory_of(struct text prefix, struct text path, bool is_of_windows)
{
    if (prefix.size > path.size)
        return false;
    for (size_t i = 0; i < prefix.size; i++)
        if (fold(prefix.data[i], is_of_windows) != fold(path.data[i], is_of_windows))
            return false;
    return prefix.size == 0 || prefix.size == path.size || ends_with_slash(prefix, is_of_windows) ||
           fold(path.data[prefix.size], is_of_windows) == '/';
}

/* The longest prefix that matches; of equal ones, the last. */
static const struct prefix_map *find_map(const struct style *style, struct text path,
                                         bool is_of_windows)
{
    const struct prefix_map *best = nullptr;
    for (size_t i = 0; i < style->prefix_map_count; i++) {
        const struct prefix_map *map = &style->prefix_maps[i];
        if ((!best || map->from.size >= best->from.size) &&
            is_directory_of(map->from, path, is_of_windows))
            best = map;
    }
    return best;
}

static void apply_maps(struct buffer *out, size_t start, const struct style *style,
                       bool is_of_windows)
{
    const struct text path = text_after(buffer_text(out), start);
    const struct prefix_map *map = find_map(style, path, is_of_windows);
    if (!map)
        return;
    struct text rest = text_after(path, map->from.size);
    char *copy = arena_copy(out->arena, rest.data, rest.size);
    rest.data = copy;
    out->count = start;
    for (size_t i = 0; is_of_windows && !path_is_of_windows(map->to.data) && i < rest.size; i++)
        if (copy[i] == '\\')
            copy[i] = '/';

    /* Either side may have been given with or without its final slash. */
    const bool has_slash = rest.size && fold(copy[0], is_of_windows) == '/';
    const bool is_to_windows = path_is_of_windows(map->to.data) && text_find(map->to, TEXT("\\"));
    buffer_add(out, map->to);
    if ((has_slash || ends_with_slash(map->from, is_of_windows)) && map->to.size &&
        !ends_with_slash(map->to, is_of_windows))
        buffer_add_char(out, is_to_windows ? '\\' : '/');
    buffer_add(out, text_after(rest, has_slash));
}

/* The first absolute piece decides. */
static bool is_from_windows(const struct source_file *file)
{
    const char *const pieces[] = {file->name, file->directory, file->unit_directory};
    for (size_t i = 0; i < countof(pieces); i++)
        if (pieces[i] && is_absolute(pieces[i]))
            return path_is_of_windows(pieces[i]);
    return false;
}

void path_add(struct buffer *out, const struct source_file *file, const char *base,
              const struct style *style)
{
    const bool is_of_windows = is_from_windows(file);
    if (style->paths == PATH_BASE_NAME) {
        buffer_add(out, is_of_windows ? text_of(windows_basename(file->name))
                                      : text_basename(text_of(file->name)));
        return;
    }
    const char *directory = is_absolute(file->name) ? nullptr : file->directory;
    const bool is_real = style->paths == PATH_REAL || style->prefix_map_count;
    if (is_real && directory && !*directory)
        directory = nullptr;
    if (style->paths == PATH_AS_COMPILED && directory == file->first_directory)
        directory = nullptr;
    const bool is_whole =
        directory ? is_absolute(directory) || !*directory : is_absolute(file->name);
    if (is_real && base && (!*base || (directory && strcmp(directory, base) == 0)))
        base = nullptr;

    const size_t start = out->count;
    if (base && !is_whole && style->paths < PATH_RELATIVE)
        add_directory(out, base);
    if (directory)
        add_directory(out, directory);
    buffer_add(out, text_of(file->name));
    apply_maps(out, start, style, is_of_windows);
}
