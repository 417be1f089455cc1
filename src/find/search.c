#include "find/search.h"

#include "base/build_id.h"
#include "base/cursor.h"
#include "elf/sections_find.h"
#include "find/advice.h"
#include "find/index_cache.h"
#include "find/perf_cache.h"
#include "find/store.h"
#include "find/sysroot.h"
#include "index/file.h"

#include <elfutils/libdwelf.h>
#include <isa-l/crc.h>
#include <unistd.h>

enum { MAX_REMEMBERED = 16, SMALL_FILE_SIZE = 16 * MIB };

/* One search, and what it is for. */
struct search {
    struct finder *finder;
    struct found *found;
    const char *owner; /* For messages. */
    struct text id;    /* A candidate must have this one, if it is not empty; */
    uint32_t crc;      /* else this checksum, if it is not zero. */
    struct file_stamp seen[MAX_REMEMBERED];
    size_t seen_count;
};

/* One entry of the debuginfo path. */
struct entry {
    struct text directory;
    bool checks_crc;
};

/* The link that dwz leaves to its alternate file, in either of its two forms. */
static bool read_alternate_link(const struct image *image, const char **name, struct text *id)
{
    struct text bytes = image_section_bytes(image, ".gnu_debugaltlink");
    const bool is_standard = bytes.size == 0;
    if (is_standard)
        bytes = image_section_bytes(image, ".debug_sup");
    struct cursor cursor = cursor_of(bytes.data, bytes.size, false);
    if (is_standard)
        cursor_skip(&cursor, 3); /* The version, and whether this is the alternate. */
    *name = cursor_string(&cursor);
    if (is_standard)
        cursor = cursor_split(&cursor, cursor_uleb(&cursor));
    *id = (struct text){(const char *)cursor.next, cursor_left(&cursor)};
    return !cursor.failed;
}

/* Returns null, or why IMAGE is not the file that we are after. */
static const char *mismatch(const struct search *search, const struct image *image, bool checks_crc)
{
    struct text id = image->build_id;
    const char *name = nullptr;
    if (id.size == 0)
        read_alternate_link(image, &name, &id);
    if (search->id.size)
        return text_equals(id, search->id) ? nullptr : "its build ID differs";
    const struct text bytes = image_bytes(image);
    return checks_crc && search->crc &&
                   crc32_gzip_refl(0, (const uint8_t *)bytes.data, bytes.size) != search->crc
               ? "its checksum differs"
               : nullptr;
}

enum provenance { FROM_DISK_UNCHECKED, FROM_DISK, FROM_SERVER };

/* Takes DESCRIPTOR over. */
static bool examine(struct search *search, int descriptor, const char *path,
                    enum provenance provenance)
{
    struct image *image = &search->found->image;
    struct origin origin = {path, {}};
    file_stamp_of(descriptor, &origin.stamp);
    search->finder->files_opened++;
    const char *damage = image_map(image, descriptor, &origin);
    if (!damage && image_is_truncated(image))
        damage = "truncated file";
    const char *problem = damage ?: mismatch(search, image, provenance == FROM_DISK);
    if (!problem) {
        search->found->descriptor = descriptor;
        return true;
    }
    message_warning(search->finder->messages, "%s: ignoring %s: %s", search->owner,
                    provenance == FROM_SERVER ? "the file from debuginfod" : path, problem);
    if (damage && provenance != FROM_SERVER)
        search->finder->messages->has_failed = search->found->met_damage = true;
    image_close(image);
    close(descriptor);
    return false;
}

/* Returns whether PATH is a file that this search has not met. */
static bool meet(struct search *search, const char *path)
{
    struct file_stamp stamp;
    if (file_stamp_at(path, &stamp) != FILE_REGULAR)
        return false;
    for (size_t i = 0; i < search->seen_count; i++)
        if (stamps_share_inode(&search->seen[i], &stamp))
            return false;
    if (search->seen_count < MAX_REMEMBERED)
        search->seen[search->seen_count++] = stamp;
    return true;
}

static bool try_file(struct search *search, const char *path, bool checks_crc)
{
    if (!meet(search, path))
        return false;
    const char *problem = nullptr;
    const int descriptor = file_open(path, &(struct file_stamp){}, &problem);
    if (descriptor < 0)
        message_warning(search->finder->messages, "%s: ignoring %s: %s", search->owner, path,
                        problem);
    return descriptor >= 0 &&
           examine(search, descriptor, path, checks_crc ? FROM_DISK : FROM_DISK_UNCHECKED);
}

/* Tries a path, which it frees; an absolute one in the sysroot first. */
static bool try_path(struct search *search, bool checks_crc, char *path)
{
    AUTO_FREE char *plain = path;
    AUTO_FREE char *rooted =
        search->finder->sysroot && path[0] == '/' ? sysroot_resolve(search->finder, path) : nullptr;
    return (rooted && try_file(search, rooted, checks_crc)) || try_file(search, plain, checks_crc);
}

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

/* A file without a build ID goes by the name and the checksum in its debug link. */
static bool try_store_by_link(struct search *search, const char *link)
{
    struct path_list paths = {};
    if (link && search->id.size == 0)
        store_find_name(search->finder->store, text_of(link), text_equals, &paths);
    return try_stored(search, &paths, ARTIFACT_DEBUG_FILE, 1);
}

static bool try_id(struct search *search, enum artifact artifact)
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

static bool try_download(struct search *search, enum artifact artifact)
{
    AUTO_FREE char *path = nullptr;
    const int descriptor = download(search->finder, artifact, search->id, search->owner, &path);
    if (descriptor < 0)
        return false;
    if (examine(search, descriptor, path, FROM_SERVER))
        return true;
    unlink(path); /* Or the cache would go on giving it out, even once the server is put right. */
    search->id.size = 0; /* Ask that server nothing more. */
    return false;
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

/* Looks for NAME from the directory of PATH, and from that of the file that PATH links to. */
static bool try_name(struct search *search, const char *path, const char *name)
{
    AUTO_FREE char *home = path_directory(path);
    if (try_entries(search, home, name, try_name_in))
        return true;
    AUTO_FREE char *real = realpath(path, nullptr);
    AUTO_FREE char *real_home = real ? path_directory(real) : nullptr;
    return real_home && strcmp(real_home, home) != 0 &&
           try_entries(search, real_home, name, try_name_in);
}

bool search_debug_file(struct finder *finder, const struct image *main, struct found *found)
{
    struct search search = {finder, found, main->path, main->build_id, .crc = 0};
    meet(&search, main->path);
    const char *link = dwelf_elf_gnu_debuglink(main->elf, &search.crc);
    const char *base = text_basename(text_of(main->path)).data;
    AUTO_FREE char *guess = string_format("%s.debug", base);
    /* Any file with the build ID is as good as another, so the store, which is dear to read, can
     * wait. What it has that is only symbols comes last. */
    return try_id(&search, ARTIFACT_DEBUG_FILE) || try_name(&search, main->path, link ?: guess) ||
           (!link && try_name(&search, main->path, base)) ||
           try_store(&search, ARTIFACT_DEBUG_FILE, 2) || try_store_by_link(&search, link) ||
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
    const char *problem = damage ?: image->elf ? mismatch(search, image, false) : nullptr;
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
    return try_id(search, ARTIFACT_BINARY) || try_store(search, ARTIFACT_BINARY, 1) ||
           try_index(search, id,
                     (struct index_needs){preferred == ARTIFACT_BINARY, .this_release = true}) ||
           try_id(search, preferred) || try_store(search, preferred, 1) ||
           try_download(search, preferred) || try_id(search, other) ||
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
                        struct found *found)
{
    /* libdwfl has tried PATH itself. */
    struct search search = {finder, found, path, build_id, .crc = 0};
    AUTO_FREE char *rooted = finder->sysroot ? sysroot_resolve(finder, path) : nullptr;
    return (rooted && try_file(&search, rooted, false)) || try_either(&search, ARTIFACT_BINARY);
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
    meet(&search, debug->path);
    const char *base = text_basename(text_of(name)).data;
    AUTO_FREE char *in_dwz = string_format(".dwz/%s", base);
    if (try_id(&search, ARTIFACT_DEBUG_FILE) ||
        (name[0] == '/' ? try_path(&search, false, xstrdup(name))
                        : try_relative(&search, debug->path, name)) ||
        try_name(&search, debug->path, base) || try_name(&search, debug->path, in_dwz) ||
        try_name(&search, debug->path, strstr(name, ".dwz/") ?: in_dwz) ||
        try_store(&search, ARTIFACT_DEBUG_FILE, 1) || try_download(&search, ARTIFACT_DEBUG_FILE))
        return true;
    message_hint(finder->messages, "%s: some names are in %s, which is missing; %s", debug->path,
                 name, advise(finder, SUPPLY_SYMBOLS | SUPPLY_SERVER).text);
    found->is_missing = true;
    return false;
}

void found_close(struct found *found)
{
    close(found->descriptor);
    image_close(&found->image);
}
