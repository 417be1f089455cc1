#include "module/search.h"

#include "base/cursor.h"
#include "base/memory.h"
#include "module/build_id.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <libgen.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_REMEMBERED = 16 };

/* One search, and what it is for. */
struct hunt {
    struct search *search;
    struct found *found;
    const char *owner; /* For messages. */
    struct text id;    /* A candidate must have this one, if it is not empty; */
    uint32_t crc;      /* else this checksum, if it is not zero. */
    uint64_t seen[MAX_REMEMBERED];
    size_t seen_count;
};

/* One entry of the debuginfo path. */
struct entry {
    struct text directory;
    bool checks_crc;
};

char *path_directory(const char *path)
{
    AUTO_FREE char *copy = xstrdup(path);
    return xstrdup(dirname(copy));
}

char *search_perf_cache(void)
{
    const char *chosen = getenv("PERF_BUILDID_DIR");
    return chosen ? xstrdup(chosen) : xasprintf("%s/.debug", getenv("HOME") ?: "");
}

char *search_in_sysroot(const struct search *search, const char *path)
{
    if (!search->sysroot)
        return xstrdup(path);
    /* An absolute link in the sysroot must not lead to this machine's own file. */
    const int root = open(search->sysroot, O_PATH | O_DIRECTORY | O_CLOEXEC);
    const struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    const int file = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
    const bool is_absent = file < 0 && errno == ENOENT;
    AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", file);
    char *resolved = file < 0 ? NULL : realpath(link, NULL);
    close(file);
    close(root);
    return resolved ?: is_absent ? xstrdup("") : xasprintf("%s/%s", search->sysroot, path);
}

/* The link that dwz leaves to its alternate file, in either of its two forms. */
static bool read_alternate_link(const struct image *image, const char **name, struct text *id)
{
    struct text bytes = image_section_bytes(image, ".gnu_debugaltlink");
    const bool is_standard = bytes.size == 0;
    if (is_standard)
        bytes = image_section_bytes(image, ".debug_sup");
    struct cursor cursor = {(const uint8_t *)bytes.data, (const uint8_t *)text_end(bytes), false,
                            false};
    if (is_standard)
        cursor_skip(&cursor, 3); /* The version, and whether this is the alternate. */
    *name = cursor_string(&cursor);
    if (is_standard)
        cursor = cursor_split(&cursor, cursor_uleb(&cursor));
    *id = (struct text){(const char *)cursor.next, cursor_left(&cursor)};
    return !cursor.failed;
}

/* Returns NULL, or why IMAGE is not the file that we are after. */
static const char *mismatch(const struct hunt *hunt, const struct image *image, bool checks_crc)
{
    struct text id = image->build_id;
    const char *name = NULL;
    if (id.size == 0)
        read_alternate_link(image, &name, &id);
    if (hunt->id.size)
        return text_equals(id, hunt->id) ? NULL : "its build ID differs";
    size_t size = 0;
    const uint8_t *bytes = (const uint8_t *)elf_rawfile(image->elf, &size);
    return checks_crc && hunt->crc && crc32_gzip_refl(0, bytes, size) != hunt->crc
               ? "its checksum differs"
               : NULL;
}

enum origin { FROM_DISK_UNCHECKED, FROM_DISK, FROM_SERVER };

/* Takes DESCRIPTOR over. */
static bool examine(struct hunt *hunt, int descriptor, const char *path, enum origin origin)
{
    struct report *report = hunt->search->report;
    struct image *image = &hunt->found->image;
    report->files_opened++;
    *image = (struct image){0};
    const char *damage = image_map(image, descriptor, path);
    if (!damage && image_is_truncated(image))
        damage = "truncated file";
    const char *problem = damage ?: mismatch(hunt, image, origin == FROM_DISK);
    if (!problem) {
        hunt->found->descriptor = descriptor;
        return true;
    }
    report_warning("%s: ignoring %s: %s", hunt->owner,
                   origin == FROM_SERVER ? "the file from debuginfod" : path, problem);
    if (damage && origin != FROM_SERVER)
        report->failed = hunt->found->met_damage = true;
    image_close(image);
    close(descriptor);
    return false;
}

/* Returns whether PATH is a file that this hunt has not met. */
static bool meet(struct hunt *hunt, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    for (size_t i = 0; i < hunt->seen_count; i++)
        if (hunt->seen[i] == inode_key(&status))
            return false;
    if (hunt->seen_count < MAX_REMEMBERED)
        hunt->seen[hunt->seen_count++] = inode_key(&status);
    return true;
}

static bool try_file(struct hunt *hunt, const char *path, bool checks_crc)
{
    if (!meet(hunt, path))
        return false;
    const char *problem = NULL;
    const int descriptor = image_open_file(path, &problem);
    if (descriptor < 0)
        report_warning("%s: ignoring %s: %s", hunt->owner, path, problem);
    return descriptor >= 0 &&
           examine(hunt, descriptor, path, checks_crc ? FROM_DISK : FROM_DISK_UNCHECKED);
}

/* Tries a path, which it frees; an absolute one in the sysroot first. */
static bool try_path(struct hunt *hunt, bool checks_crc, char *path)
{
    AUTO_FREE char *plain = path;
    AUTO_FREE char *rooted =
        hunt->search->sysroot && path[0] == '/' ? search_in_sysroot(hunt->search, path) : NULL;
    return (rooted && try_file(hunt, rooted, checks_crc)) || try_file(hunt, plain, checks_crc);
}

static bool take_sign(struct text *text, bool otherwise)
{
    return text_take(text, TEXT("+")) || (!text_take(text, TEXT("-")) && otherwise);
}

/* Calls TRY on each entry of the debuginfo path until it succeeds. A sign before the
 * whole path, or before one entry, turns checksums on or off. */
static bool try_entries(struct hunt *hunt, const char *home, const char *name,
                        bool (*try)(struct hunt *, struct entry, const char *home,
                                    const char *name))
{
    struct text rest = text_of(hunt->search->debuginfo_path ?: DEFAULT_DEBUGINFO_PATH);
    const bool checks_crc = take_sign(&rest, true);
    for (bool more = true; more;) {
        more = text_find(rest, TEXT(":")) != NULL;
        struct entry entry = {text_take_field(&rest, ':'), false};
        entry.checks_crc = take_sign(&entry.directory, checks_crc);
        if (try(hunt, entry, home, name))
            return true;
    }
    return false;
}

static bool try_id_in(struct hunt *hunt, struct entry entry, const char *hex, const char *suffix)
{
    return entry.directory.size &&
           try_path(hunt, false,
                    xasprintf("%.*s/.build-id/%.2s/%s%s", TEXT_ARGUMENTS(entry.directory), hex,
                              hex + 2, suffix));
}

static bool try_id(struct hunt *hunt, enum artifact artifact)
{
    if (hunt->id.size < 2)
        return false;
    const struct build_id_hex hex = build_id_to_hex(hunt->id);
    const bool is_debug = artifact == ARTIFACT_DEBUG_FILE;
    if (try_entries(hunt, hex.digits, is_debug ? ".debug" : "", try_id_in))
        return true;

    AUTO_FREE char *cache = search_perf_cache();
    return try_id_in(hunt, (struct entry){text_of(cache), false}, hex.digits,
                     is_debug ? "/debug" : "/elf");
}

static bool try_download(struct hunt *hunt, enum artifact artifact)
{
    AUTO_FREE char *path = NULL;
    const int descriptor =
        download(&hunt->search->downloader, artifact, hunt->id, hunt->owner, &path);
    if (descriptor < 0)
        return false;
    if (examine(hunt, descriptor, path, FROM_SERVER))
        return true;
    unlink(path); /* Or the cache would go on giving it out, even once the server is put right. */
    hunt->id.size = 0; /* Ask that server nothing more. */
    return false;
}

/* Looks for NAME, on behalf of a file in the directory HOME. */
static bool try_name_in(struct hunt *hunt, struct entry entry, const char *home, const char *name)
{
    const struct text directory = entry.directory;
    if (!text_starts_with(directory, TEXT("/")) &&
        try_path(hunt, entry.checks_crc,
                 xasprintf("%s/%.*s%s%s", home, TEXT_ARGUMENTS(directory),
                           directory.size ? "/" : "", name)))
        return true;
    if (directory.size == 0)
        return false;

    /* A tree that mirrors the file system, or any tail of it. */
    for (const char *tail = home[0] == '/' ? home : "";; tail = strchrnul(tail + 1, '/')) {
        if (try_path(hunt, entry.checks_crc,
                     xasprintf("%.*s%s/%s", TEXT_ARGUMENTS(directory), tail, name)))
            return true;
        if (!*tail)
            return false;
    }
}

/* Looks for NAME from the directory of PATH, and from that of the file that PATH links to. */
static bool try_name(struct hunt *hunt, const char *path, const char *name)
{
    AUTO_FREE char *home = path_directory(path);
    if (try_entries(hunt, home, name, try_name_in))
        return true;
    AUTO_FREE char *real = realpath(path, NULL);
    AUTO_FREE char *real_home = real ? path_directory(real) : NULL;
    return real_home && strcmp(real_home, home) != 0 &&
           try_entries(hunt, real_home, name, try_name_in);
}

bool search_debug_file(struct search *search, const struct image *main, struct found *found)
{
    struct hunt hunt = {search, found, main->path, main->build_id, .crc = 0};
    meet(&hunt, main->path);
    const char *link = dwelf_elf_gnu_debuglink(main->elf, &hunt.crc);
    const char *base = text_basename(text_of(main->path)).data;
    AUTO_FREE char *guess = xasprintf("%s.debug", base);
    return try_id(&hunt, ARTIFACT_DEBUG_FILE) || try_name(&hunt, main->path, link ?: guess) ||
           (!link && try_name(&hunt, main->path, base)) || try_download(&hunt, ARTIFACT_DEBUG_FILE);
}

static bool try_either(struct hunt *hunt, enum artifact preferred)
{
    const enum artifact other =
        preferred == ARTIFACT_BINARY ? ARTIFACT_DEBUG_FILE : ARTIFACT_BINARY;
    return try_id(hunt, ARTIFACT_BINARY) || try_id(hunt, preferred) ||
           try_download(hunt, preferred) || try_id(hunt, other) || try_download(hunt, other);
}

bool search_by_id(struct search *search, struct text build_id, enum artifact preferred,
                  struct found *found)
{
    const struct build_id_hex hex = build_id_to_hex(build_id);
    struct hunt hunt = {search, found, hex.digits, build_id, .crc = 0};
    return try_either(&hunt, preferred);
}

bool search_loaded_file(struct search *search, const char *path, struct text build_id,
                        struct found *found)
{
    /* libdwfl has tried PATH itself. */
    struct hunt hunt = {search, found, path, build_id, .crc = 0};
    AUTO_FREE char *rooted = search->sysroot ? search_in_sysroot(search, path) : NULL;
    return (rooted && try_file(&hunt, rooted, false)) || try_either(&hunt, ARTIFACT_BINARY);
}

static bool try_relative(struct hunt *hunt, const char *path, const char *name)
{
    AUTO_FREE char *real = realpath(path, NULL);
    AUTO_FREE char *home = path_directory(path);
    AUTO_FREE char *real_home = path_directory(real ?: path);
    return try_path(hunt, false, xasprintf("%s/%s", home, name)) ||
           try_path(hunt, false, xasprintf("%s/%s", real_home, name));
}

bool search_alternate(struct search *search, const struct image *debug, struct found *found)
{
    struct hunt hunt = {search, found, debug->path, .crc = 0};
    const char *name = NULL;
    if (!read_alternate_link(debug, &name, &hunt.id) || !*name)
        return false;
    meet(&hunt, debug->path);
    const char *base = text_basename(text_of(name)).data;
    AUTO_FREE char *in_dwz = xasprintf(".dwz/%s", base);
    if (try_id(&hunt, ARTIFACT_DEBUG_FILE) ||
        (name[0] == '/' ? try_path(&hunt, false, xstrdup(name))
                        : try_relative(&hunt, debug->path, name)) ||
        try_name(&hunt, debug->path, base) || try_name(&hunt, debug->path, in_dwz) ||
        try_name(&hunt, debug->path, strstr(name, ".dwz/") ?: in_dwz) ||
        try_download(&hunt, ARTIFACT_DEBUG_FILE))
        return true;
    report_hint(search->report, "%s: some names are in %s, which is missing; see --debuginfo-path",
                debug->path, name);
    return false;
}
