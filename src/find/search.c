#include "find/search.h"

#include "base/build_id.h"
#include "elf/sections_find.h"
#include "find/advice.h"
#include "find/debuginfo_path.h"
#include "find/index_cache.h"
#include "find/store.h"
#include "find/sysroot.h"
#include "index/file.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>

enum { SMALL_FILE_SIZE = 16 * MIB };

/* How much of the ARTIFACT the file at PATH has. A store may hold the binary, its debug file and
 * a copy that has only symbols, under any names. */
static uint32_t worth_of(const char *path, enum artifact artifact)
{
    struct image image;
    if (image_open(&image, path))
        return 0;
    struct image_section section;
    const bool has_code =
        image_find_section(&image, ".text", &section) && section.header.sh_type != SHT_NOBITS;
    const uint32_t worth =
        artifact == ARTIFACT_BINARY ? (has_code ? 1U + sections_exist(&image) : 0)
        : sections_exist(&image) || image_find_section(&image, ".debug_str", &section)
            ? 2
            : image_has_symbol_table(&image);
    image_close(&image);
    return worth;
}

/* Tries those of PATHS, which it clears, that are worth at least so much, the best first. */
static bool try_stored(struct search *search, struct path_list *paths, enum artifact artifact,
                       uint32_t least)
{
    bool is_found = false;
    for (uint32_t worth = 2; worth >= least && !is_found; worth--)
        for (const char *path = nullptr; !is_found && (path = path_list_next(paths, path));)
            is_found = worth_of(path, artifact) == worth && try_file(search, path, true);
    path_list_clear(paths);
    return is_found;
}

static bool try_store(struct search *search, enum artifact artifact, uint32_t least)
{
    struct path_list paths = {};
    store_find_build_id(search->finder->store, search->id, &paths);
    return try_stored(search, &paths, artifact, least);
}

/* For a file without a build ID. */
static bool try_store_by_name(struct search *search, struct text name, enum artifact artifact)
{
    struct path_list paths = {};
    store_find_name(search->finder->store, name, text_equals, &paths);
    return try_stored(search, &paths, artifact, 1);
}

static bool try_download(struct search *search, enum artifact artifact)
{
    AUTO_FREE char *path = nullptr;
    const int descriptor = download(search->finder, artifact, search->id, search->owner, &path);
    if (descriptor < 0)
        return false;
    if (try_descriptor(search, descriptor, path, FROM_SERVER))
        return true;
    unlink(path); /* Or the cache would go on giving it out, even once the server is put right. */
    search->id.size = 0; /* Ask that server nothing more. */
    return false;
}

bool search_debug_file(struct finder *finder, const struct image *main, struct found *found)
{
    struct search search = {finder, found, main->path, main->build_id, .crc = 0};
    search_meet(&search, main->path);
    const char *link = dwelf_elf_gnu_debuglink(main->elf, &search.crc);
    const char *base = text_basename(text_of(main->path)).data;
    AUTO_FREE char *guess = string_format("%s.debug", base);
    /* Any file with the build ID is as good as another, so the store, which is dear to read, can
     * wait. What it has that is only symbols comes last. */
    return try_by_id(&search, ARTIFACT_DEBUG_FILE) ||
           try_by_name(&search, main->path, link ?: guess) ||
           (!link && try_by_name(&search, main->path, base)) ||
           try_store(&search, ARTIFACT_DEBUG_FILE, 2) ||
           (link && search.id.size == 0 &&
            try_store_by_name(&search, text_of(link), ARTIFACT_DEBUG_FILE)) ||
           try_download(&search, ARTIFACT_DEBUG_FILE) || try_store(&search, ARTIFACT_DEBUG_FILE, 1);
}

/* What an index must have to be taken. */
struct index_needs {
    bool code, this_release;
    bool no_effort; /* It is not worth reading folders for. */
};

/* An index is never the only hope, so what is wrong with one fails no run by itself. */
static bool try_index_at(struct search *search, const char *path, struct index_needs needs,
                         bool is_cached)
{
    struct origin origin = {path, {}};
    struct image *image = &search->found->image;
    const int descriptor = file_open(path, &origin.stamp, &(const char *){});
    if (descriptor < 0)
        return false;
    const bool is_index = index_is_in(descriptor);
    search->finder->files_opened += is_index;
    const char *damage = is_index    ? index_or_image_map(image, descriptor, &origin)
                         : is_cached ? "not an index"
                                     : nullptr;
    const char *problem = damage ?: image->elf ? search_mismatch(search, image, false) : nullptr;
    if (problem)
        message_warning(search->finder->messages, "%s: ignoring %s: %s", search->owner, path,
                        problem);
    search->found->met_damage |= damage != nullptr;
    const struct container *index = problem ? nullptr : image_index(image);
    if (index && (!needs.code || index->flags & INDEX_HAS_CODE) &&
        (!needs.this_release || !is_cached || index->is_of_this_release)) {
        search->found->descriptor = descriptor;
        return true;
    }
    image_close(image);
    close(descriptor);
    return false;
}

static bool try_index(struct search *search, struct text id, struct index_needs needs)
{
    const struct finder *finder = search->finder;
    if (finder->indexes == NO_INDEX || id.size == 0)
        return false;
    search->id = id;
    struct path_list paths = {};
    if (!needs.no_effort || !store_is_dear(finder->store))
        store_find_build_id(finder->store, id, &paths);
    bool is_found = false;
    for (const char *path = nullptr; !is_found && (path = path_list_next(&paths, path));)
        is_found = try_index_at(search, path, needs, false);
    path_list_clear(&paths);
    AUTO_FREE char *cached =
        is_found || finder->indexes != ANY_INDEX ? nullptr : index_cache_path(id);
    return is_found || (cached && try_index_at(search, cached, needs, true));
}

bool search_index(struct finder *finder, const struct image *main, bool of_any_release,
                  struct found *found)
{
    struct search search = {finder, found, main->path, .crc = 0};
    const bool is_quick = image_bytes(main).size < SMALL_FILE_SIZE && sections_exist(main);
    return try_index(&search, main->build_id,
                     (struct index_needs){false, !of_any_release, is_quick});
}

static bool try_either(struct search *search, enum artifact preferred)
{
    const enum artifact other =
        preferred == ARTIFACT_BINARY ? ARTIFACT_DEBUG_FILE : ARTIFACT_BINARY;
    const struct text id = search->id;
    return try_by_id(search, ARTIFACT_BINARY) || try_store(search, ARTIFACT_BINARY, 1) ||
           try_index(search, id,
                     (struct index_needs){preferred == ARTIFACT_BINARY, .this_release = true}) ||
           try_by_id(search, preferred) || try_store(search, preferred, 1) ||
           try_download(search, preferred) || try_by_id(search, other) ||
           try_store(search, other, 1) ||
           (search->id.size && try_index(search, id, (struct index_needs){.this_release = true})) ||
           try_download(search, other) || try_index(search, id, (struct index_needs){});
}

bool search_by_id(struct finder *finder, struct text build_id, enum artifact preferred,
                  struct found *found)
{
    const struct build_id_hex hex = build_id_to_hex(build_id);
    struct search search = {finder, found, hex.digits, build_id, .crc = 0};
    return try_either(&search, preferred);
}

bool search_loaded_file(struct finder *finder, const char *path, struct text build_id,
                        struct text first_page, struct found *found)
{
    /* libdwfl has tried PATH itself. */
    struct search search = {finder, found, path, build_id, .first_page = first_page};
    AUTO_FREE char *rooted = finder->sysroot ? sysroot_resolve(finder, path) : nullptr;
    if (rooted && try_file(&search, rooted, false))
        return true;
    return build_id.size
               ? try_either(&search, ARTIFACT_BINARY)
               : try_store_by_name(&search, text_basename(text_of(path)), ARTIFACT_BINARY);
}

static bool try_relative(struct search *search, const char *path, const char *name)
{
    AUTO_FREE char *real = realpath(path, nullptr);
    AUTO_FREE char *home = path_directory(path);
    AUTO_FREE char *real_home = path_directory(real ?: path);
    return try_path(search, false, string_format("%s/%s", home, name)) ||
           try_path(search, false, string_format("%s/%s", real_home, name));
}

bool search_alternate(struct finder *finder, const struct image *debug, struct found *found)
{
    struct search search = {finder, found, debug->path, .crc = 0};
    const char *name = nullptr;
    if (!read_alternate_link(debug, &name, &search.id) || !*name)
        return false;
    search_meet(&search, debug->path);
    const char *base = text_basename(text_of(name)).data;
    AUTO_FREE char *in_dwz = string_format(".dwz/%s", base);
    if (try_by_id(&search, ARTIFACT_DEBUG_FILE) ||
        (name[0] == '/' ? try_path(&search, false, xstrdup(name))
                        : try_relative(&search, debug->path, name)) ||
        try_by_name(&search, debug->path, base) || try_by_name(&search, debug->path, in_dwz) ||
        try_by_name(&search, debug->path, strstr(name, ".dwz/") ?: in_dwz) ||
        try_store(&search, ARTIFACT_DEBUG_FILE, 1) || try_download(&search, ARTIFACT_DEBUG_FILE))
        return true;
    message_hint(finder->messages, "%s: some names are in %s, which is missing; %s", debug->path,
                 name, advise(finder, SUPPLY_SYMBOLS | SUPPLY_SERVER).text);
    found->is_missing = true;
    return false;
}
