#include "find/debuginfo_path.h"

#include "base/build_id.h"
#include "find/perf_cache.h"

/* One entry of the debuginfo path. */
struct entry {
    struct text directory;
    bool checks_crc;
};

static bool take_sign(struct text *text, bool otherwise)
{
    return text_take(text, TEXT("+")) || (!text_take(text, TEXT("-")) && otherwise);
}

/* Calls TRY on each entry of the debuginfo path until it succeeds. A sign before the
 * whole path, or before one entry, turns checksums on or off. */
static bool try_entries(struct search *search, const char *home, const char *name,
                        bool (*try)(struct search *, struct entry, const char *home,
                                    const char *name))
{
    struct text rest = text_of(search->finder->debuginfo_path ?: DEFAULT_DEBUGINFO_PATH);
    const bool checks_crc = take_sign(&rest, true);
    for (bool more = true; more;) {
        more = text_find(rest, TEXT(":")) != nullptr;
        struct entry entry = {text_take_field(&rest, ':'), false};
        entry.checks_crc = take_sign(&entry.directory, checks_crc);
        if (try(search, entry, home, name))
            return true;
    }
    return false;
}

static bool try_id_in(struct search *search, struct entry entry, const char *hex,
                      const char *suffix)
{
    return entry.directory.size &&
           try_path(search, false,
                    string_format("%.*s/.build-id/%.2s/%s%s", TEXT_ARGUMENTS(entry.directory), hex,
                                  hex + 2, suffix));
}

bool try_by_id(struct search *search, enum artifact artifact)
{
    if (search->id.size < 2)
        return false;
    const struct build_id_hex hex = build_id_to_hex(search->id);
    const bool is_debug = artifact == ARTIFACT_DEBUG_FILE;
    if (try_entries(search, hex.digits, is_debug ? ".debug" : "", try_id_in))
        return true;

    AUTO_FREE char *cache = perf_cache_directory();
    return try_id_in(search, (struct entry){text_of(cache), false}, hex.digits,
                     is_debug ? "/debug" : "/elf");
}

/* Looks for NAME, on behalf of a file in the directory HOME. */
static bool try_name_in(struct search *search, struct entry entry, const char *home,
                        const char *name)
{
    const struct text directory = entry.directory;
    if (!text_starts_with(directory, TEXT("/")) &&
        try_path(search, entry.checks_crc,
                 string_format("%s/%.*s%s%s", home, TEXT_ARGUMENTS(directory),
                               directory.size ? "/" : "", name)))
        return true;
    if (directory.size == 0)
        return false;

    /* A tree that mirrors the file system, or any tail of it. */
    for (const char *tail = home[0] == '/' ? home : "";; tail = strchrnul(tail + 1, '/')) {
        if (try_path(search, entry.checks_crc,
                     string_format("%.*s%s/%s", TEXT_ARGUMENTS(directory), tail, name)))
            return true;
        if (!*tail)
            return false;
    }
}

bool try_by_name(struct search *search, const char *path, const char *name)
{
    AUTO_FREE char *home = path_directory(path);
    if (try_entries(search, home, name, try_name_in))
        return true;
    AUTO_FREE char *real = realpath(path, nullptr);
    AUTO_FREE char *real_home = real ? path_directory(real) : nullptr;
    return real_home && strcmp(real_home, home) != 0 &&
           try_entries(search, real_home, name, try_name_in);
}
