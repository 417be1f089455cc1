#include "find/kernel_tree.h"

#include "base/clock.h"
#include "base/file.h"
#include "find/sysroot.h"

#include <fts.h>

/* A distribution's tree takes half a megabyte, and a release may have two. */
enum { MAX_TREES = 64 };

struct module_file {
    struct text name;
    const char *path;
};

struct tree {
    struct arena arena;
    struct table files;
    struct retry retry;
};

struct text kernel_module_name(struct text name, char room[MAX_MODULE_NAME_SIZE])
{
    size_t size = 0;
    for (; size < name.size && size < MAX_MODULE_NAME_SIZE && name.data[size] != '.'; size++)
        room[size] = (char)(name.data[size] == '-' ? '_' : name.data[size]);
    return (struct text){room, size};
}

static void forget_tree(void *record)
{
    struct tree *tree = record;
    arena_destroy(&tree->arena);
    *tree = (struct tree){};
}

void kernel_trees_init(struct kernel_trees *trees)
{
    cache_init(&trees->by_root, sizeof(struct tree), MAX_TREES, forget_tree);
}

static const char *path_in(const struct tree *tree, struct text name)
{
    char room[MAX_MODULE_NAME_SIZE];
    name = kernel_module_name(name, room);
    const struct module_file *file = table_find_text(&tree->files, text_hash(name), name);
    return file ? file->path : nullptr;
}

static void note_file(struct tree *tree, const FTSENT *entry)
{
    const char *suffix = strchr(entry->fts_name, '.');
    if (!suffix || strncmp(suffix, ".ko", 3) != 0 || (suffix[3] && suffix[3] != '.') ||
        path_in(tree, text_of(entry->fts_name)))
        return;
    char room[MAX_MODULE_NAME_SIZE];
    struct arena *arena = &tree->arena;
    const struct text name = arena_text(arena, kernel_module_name(text_of(entry->fts_name), room));
    table_add(&tree->files, text_hash(name),
              ARENA_NEW(arena, struct module_file, name, arena_string(arena, entry->fts_path)),
              arena);
}

static void walk_tree(struct tree *tree, char *root)
{
    const double started = clock_seconds();
    forget_tree(tree);
    FTS *walk =
        fts_open((char *const[]){root, nullptr},
                 FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, nullptr);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        note_file(tree, entry);
    if (walk)
        fts_close(walk);
    tree->retry = retry_after(started);
}

struct lookup {
    struct kernel_trees *trees;
    struct text name;
    char *path;
    bool has_met_modules;
};

/* Looks below ROOT, which it frees, unless the module has been found. */
static void look_below(struct lookup *lookup, char *root)
{
    if (!lookup->path && file_stamp_at(root, &(struct file_stamp){}) == FILE_DIRECTORY) {
        struct tree *tree = cache_get(&lookup->trees->by_root, text_of(root));
        if (!file_is_regular(path_in(tree, lookup->name) ?: "") && retry_is_due(tree->retry))
            walk_tree(tree, root);
        const char *path = path_in(tree, lookup->name);
        lookup->path = path ? xstrdup(path) : nullptr;
        lookup->has_met_modules |= tree->files.count > 0;
    }
    free(root);
}

char *kernel_root(const struct finder *finder, size_t number, struct text release)
{
    static const char *const roots[KERNEL_ROOT_COUNT] = {"/usr/lib/debug/lib/modules",
                                                         "/lib/modules"};
    AUTO_FREE char *root = string_format("%s/%.*s", roots[number], TEXT_ARGUMENTS(release));
    return sysroot_resolve(finder, root);
}

char *kernel_trees_find(struct kernel_trees *trees, const struct finder *finder,
                        const char *vmlinux, struct text release, struct text name)
{
    struct lookup lookup = {trees, name, .path = nullptr};
    struct text own_release = text_basename(text_of(vmlinux ?: ""));
    if (text_take(&own_release, TEXT("vmlinux-")))
        release = own_release;

    /* A build tree has the modules below vmlinux, and a debug package has them beside it. */
    if (vmlinux) {
        AUTO_FREE char *home = path_directory(vmlinux);
        look_below(&lookup, xstrdup(home));
        if (release.size)
            look_below(&lookup,
                       string_format("%s/../lib/modules/%.*s", home, TEXT_ARGUMENTS(release)));
    }
    for (size_t i = 0; release.size && i < KERNEL_ROOT_COUNT; i++)
        look_below(&lookup, kernel_root(finder, i, release));
    if (finder->sysroot && !lookup.has_met_modules)
        look_below(&lookup, xstrdup(finder->sysroot));
    return lookup.path;
}
