#include "find/index_cache.h"

#include "base/build_id.h"

char *index_cache_path(struct text build_id)
{
    const char *cache = getenv("XDG_CACHE_HOME") ?: "", *home = getenv("HOME") ?: "";
    const struct build_id_hex hex = build_id_to_hex(build_id);
    return *cache  ? string_format("%s/addrsweep/%s.index", cache, hex.digits)
           : *home ? string_format("%s/.cache/addrsweep/%s.index", home, hex.digits)
                   : nullptr;
}

char *index_file_name(const char *path, struct text build_id)
{
    struct text name = text_basename(text_of(path));
    if (!text_drop(&name, TEXT(".debug")))
        text_drop(&name, TEXT(".dbg"));
    return string_format("%.*s%s%s.index", TEXT_ARGUMENTS(name), build_id.size ? "." : "",
                         build_id_to_hex(build_id).digits);
}

bool index_suffix_is(struct text suffix)
{
    const size_t shortest_id = 4; /* So that libc.so.6.index is not libc.so's. */
    struct build_id id;
    return text_drop(&suffix, TEXT(".index")) &&
           (suffix.size == 0 || (text_take(&suffix, TEXT(".")) && build_id_from_hex(&id, suffix) &&
                                 id.size >= shortest_id));
}
