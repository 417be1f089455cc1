#include "find/store.h"

#include "base/clock.h"
#include "base/console.h"
#include "base/file.h"
#include "base/interner.h"
#include "base/shared_arena.h"
#include "find/kernel_tree.h"
#include "index/file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <unistd.h>

enum { FILES_PER_PART = 64 };

/* The files with one key, which is in a table. */
struct listing {
    struct text key;
    const char *path;
    struct listing *next;
};

struct stored_file {
    const char *path;
    struct text build_id;
};

struct store {
    char **roots; /* Null after the last. */
    bool has_folder;
    struct worker *worker;
    struct retry retry;

    struct shared_arena memory;
    VECTOR(struct stored_file) files;
    struct table by_stem, by_build_id;
    bool has_build_ids; /* Only they take reading the files. */
};

struct store *store_create(const char *const *roots, size_t count, struct worker *worker)
{
    bool has_folder = false;
    for (size_t i = 0; i < count; i++) {
        if (access(roots[i], R_OK) != 0)
            fatal("%s: %s", roots[i], strerror(errno));
        has_folder |= !file_is_regular(roots[i]);
    }
    return MEMORY_NEW(struct store,
                      xmemdup(roots, count * sizeof *roots, (count + 1) * sizeof *roots),
                      has_folder, .worker = worker);
}

bool store_is_dear(const struct store *store)
{
    return store && store->has_folder;
}

static void list_under(struct table *table, struct text key, const char *path, struct arena *arena)
{
    struct listing *first = table_find_text(table, text_hash(key), key);
    struct listing *own = ARENA_NEW(arena, struct listing, arena_text(arena, key), path, nullptr);
    if (!first) {
        table_add(table, text_hash(key), own, arena);
        return;
    }
    /* The files come last to first, so the new one takes the head of the list. */
    *own = *first;
    first->path = path;
    first->next = own;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct stored_file *)a)->path, ((const struct stored_file *)b)->path);
}

/* Links are followed, but to no folder twice. */
static void walk(struct store *store, struct arena *arena)
{
    FTS *tree = fts_open(store->roots, FTS_LOGICAL | FTS_NOCHDIR, nullptr);
    struct interner folders = {};
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_F) {
            const char *path = arena_string(arena, entry->fts_path);
            VECTOR_PUSH(arena, &store->files, (struct stored_file){.path = path});
        } else if (entry->fts_info == FTS_D) {
            const uint64_t inode[] = {entry->fts_statp->st_dev, entry->fts_statp->st_ino};
            const size_t known = folders.keys.count;
            if (intern(&folders, TEXT_OF_OBJECT(inode), arena) < known)
                fts_set(tree, entry, FTS_SKIP);
        }
    }
    if (tree)
        fts_close(tree);
}

static void read_names(struct store *store)
{
    shared_arena_destroy(&store->memory);
    *store = (struct store){store->roots, store->has_folder, store->worker,
                            .memory = shared_arena_create(store->worker->pool)};
    struct arena *arena = shared_arena_part(&store->memory, store->worker);
    walk(store, arena);
    if (store->files.count)
        qsort(store->files.items, store->files.count, sizeof *store->files.items, compare_paths);
    for (size_t i = store->files.count; i-- > 0;) {
        char room[MAX_MODULE_NAME_SIZE];
        const char *path = store->files.items[i].path;
        list_under(&store->by_stem, kernel_module_name(text_basename(text_of(path)), room), path,
                   arena);
    }
}

/* By reading, since a mapping costs more than the few hundred bytes that it takes. */
static void read_part(void *context, size_t first, size_t end, struct worker *worker)
{
    struct store *store = context;
    for (size_t i = first; i < end; i++) {
        struct stored_file *file = &store->files.items[i];
        const int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (descriptor < 0)
            continue;
        struct arena *arena = shared_arena_part(&store->memory, worker);
        Elf *elf = elf_begin(descriptor, ELF_C_READ, nullptr);
        const void *id = nullptr;
        const ssize_t size = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &id) : 0;
        struct build_id indexed;
        if (size > 0)
            file->build_id = arena_text(arena, (struct text){id, (size_t)size});
        else if (index_peek_build_id(descriptor, &indexed))
            file->build_id = arena_text(arena, build_id_bytes(&indexed));
        elf_end(elf);
        close(descriptor);
    }
}

static void read_build_ids(struct store *store)
{
    elf_version(EV_CURRENT);
    pool_for_parts(store->worker, store->files.count, FILES_PER_PART, read_part, store);
    struct arena *arena = shared_arena_part(&store->memory, store->worker);
    for (size_t i = store->files.count; i-- > 0;) {
        const struct stored_file *file = &store->files.items[i];
        if (file->build_id.size)
            list_under(&store->by_build_id, file->build_id, file->path, arena);
    }
    store->has_build_ids = true;
}

/* TABLE is one of the store's two. */
static const struct listing *look_up(struct store *store, const struct table *table,
                                     struct text key)
{
    const struct listing *first = table_find_text(table, text_hash(key), key);
    const bool is_stale = (!first || !file_is_regular(first->path)) && retry_is_due(store->retry);
    const bool needs_ids = table == &store->by_build_id && (is_stale || !store->has_build_ids);
    if (!is_stale && !needs_ids)
        return first;
    const double started = clock_seconds();
    if (is_stale)
        read_names(store);
    if (needs_ids)
        read_build_ids(store);
    store->retry = retry_after(started);
    return table_find_text(table, text_hash(key), key);
}

void store_find_build_id(struct store *store, struct text id, struct path_list *paths)
{
    for (const struct listing *file = store && id.size ? look_up(store, &store->by_build_id, id)
                                                       : nullptr;
         file; file = file->next)
        path_list_add(paths, file->path);
}

void store_find_name(struct store *store, struct text name,
                     bool (*is_called)(struct text file, struct text name), struct path_list *paths)
{
    char room[MAX_MODULE_NAME_SIZE];
    for (const struct listing *file =
             store ? look_up(store, &store->by_stem, kernel_module_name(name, room)) : nullptr;
         file; file = file->next)
        if (is_called(text_basename(text_of(file->path)), name))
            path_list_add(paths, file->path);
}
