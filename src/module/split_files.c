#include "module/split_files.h"

#include "base/windows_path.h"
#include "elf/sections_find.h"
#include "find/sysroot.h"

enum candidate {
    NAMED_PACKAGE,
    PACKAGE_OF_MAIN,
    PACKAGE_OF_DEBUG,
    BESIDE_DEBUG,
    AS_COMPILED,
    IN_SYSROOT,
    FLAT_BESIDE_DEBUG,
    CANDIDATE_COUNT
};

struct split_file {
    struct text key; /* Its stamp. */
    pthread_mutex_t lock;
    bool is_tried, was_used;
    atomic_bool is_in_use;
    struct image image;
    struct sections *sections; /* Null if the file is unusable. */
};

/* The file that a path led to last. */
struct split_path {
    struct text key;
    struct split_file *file;
};

struct split_files {
    struct finder *finder;
    const char *binary_path, *debug_path;
    const struct shared_arena *memory;

    pthread_mutex_t lock;
    struct table by_stamp, by_path;
    VECTOR(struct split_file *) all, in_use, replaced;
};

static char *join(const char *directory, const char *name)
{
    return name[0] == '/' ? xstrdup(name) : string_format("%s/%s", directory, name);
}

static char *candidate_path(const struct split_files *files, enum candidate candidate,
                            const struct split_search *wanted)
{
    if (candidate == NAMED_PACKAGE)
        return xstrdup(files->finder->package ?: "");
    if (candidate <= PACKAGE_OF_DEBUG) {
        const char *path = candidate == PACKAGE_OF_MAIN ? files->binary_path : files->debug_path;
        AUTO_FREE char *real = realpath(path, nullptr);
        return string_format("%s.dwp", real ?: path);
    }
    AUTO_FREE char *home = path_directory(files->debug_path);
    AUTO_FREE char *compiled_in = join(home, wanted->directory ?: ".");
    AUTO_FREE char *as_compiled = join(compiled_in, wanted->name);
    switch (candidate) {
    case BESIDE_DEBUG:
        return join(home, wanted->name);
    case AS_COMPILED:
        return xstrdup(as_compiled);
    case IN_SYSROOT:
        return sysroot_resolve(files->finder, as_compiled);
    default:
        return join(home, windows_basename(wanted->name));
    }
}

static void note_path(struct split_files *files, struct text path, struct split_file *file,
                      struct arena *arena)
{
    struct split_path *known =
        table_find_text(&files->by_path, text_hash(path), path)
            ?: table_add(&files->by_path, text_hash(path),
                         ARENA_NEW(arena, struct split_path, arena_text(arena, path), nullptr),
                         arena);
    if (known->file)
        VECTOR_PUSH(arena, &files->replaced, known->file);
    known->file = file;
}

static struct split_file *file_for(struct split_files *files, const char *path, struct arena *arena)
{
    struct file_stamp stamp;
    if (file_stamp_at(path, &stamp) == FILE_ABSENT)
        return nullptr;
    const struct text key = TEXT_OF_OBJECT(stamp);
    LOCK_SCOPE(&files->lock);
    struct split_file *file = table_find_text(&files->by_stamp, text_hash(key), key);
    if (file)
        return file;
    file = ARENA_NEW(arena, struct split_file, arena_text(arena, key),
                     .lock = PTHREAD_MUTEX_INITIALIZER);
    VECTOR_PUSH(arena, &files->all, file);
    note_path(files, text_of(path), file, arena);
    return table_add(&files->by_stamp, text_hash(key), file, arena);
}

/* Returns null, or what is wrong with the file. */
static const char *load(struct split_file *file, const char *path, struct arena *arena)
{
    const char *problem = image_open(&file->image, path);
    if (problem || image_is_truncated(&file->image))
        return problem ?: "truncated file";
    struct sections *sections = sections_of(&file->image, true, arena);
    sections->touched = true;
    sections->path = arena_text(arena, text_of(path)).data;
    if (!sections_finish(sections))
        return "corrupt compressed data";
    file->sections = sections;
    return nullptr;
}

/* Null if there is no usable file at PATH. */
static struct split_file *open_once(struct split_files *files, const char *path,
                                    struct arena *arena)
{
    struct split_file *file = file_for(files, path, arena);
    if (!file)
        return nullptr;
    LOCK_SCOPE(&file->lock);
    if (!file->is_tried) {
        file->is_tried = true;
        files->finder->files_opened++;
        const char *problem = load(file, path, arena);
        if (problem) {
            message_error(files->finder->messages, "%s: %s", path, problem);
            image_close(&file->image);
        }
    }
    return file->sections ? file : nullptr;
}

static struct sections *next(void *context, struct split_search *wanted, struct worker *worker)
{
    struct split_files *files = context;
    struct split_progress *progress = &wanted->progress;
    while (progress->candidate < CANDIDATE_COUNT) {
        AUTO_FREE char *path = candidate_path(files, progress->candidate++, wanted);
        struct split_file *file = open_once(files, path, shared_arena_part(files->memory, worker));
        if (file) {
            progress->file = file;
            return file->sections;
        }
    }
    struct messages *messages = files->finder->messages;
    if (progress->file)
        message_warning_about(messages, files->binary_path,
                              "%s: ignoring %s: it is from another build", files->binary_path,
                              progress->file->image.path);
    else if (messages->gives_hints)
        message_warning_about(messages, files->binary_path,
                              "%s: inline frames are in %s, which is missing; put it or a .dwp "
                              "file beside the binary",
                              files->binary_path, wanted->name);
    return nullptr;
}

static void use(void *context, const struct split_search *search, struct worker *worker)
{
    struct split_files *files = context;
    if (!atomic_exchange(&search->progress.file->is_in_use, true)) {
        LOCK_SCOPE(&files->lock);
        search->progress.file->was_used = true;
        VECTOR_PUSH(shared_arena_part(files->memory, worker), &files->in_use,
                    search->progress.file);
    }
}

struct split_files *split_files_create(struct finder *finder, const char *binary_path,
                                       const char *debug_path, const struct shared_arena *memory,
                                       struct worker *worker)
{
    return ARENA_NEW(shared_arena_part(memory, worker), struct split_files, finder, binary_path,
                     debug_path, memory, .lock = PTHREAD_MUTEX_INITIALIZER);
}

void split_files_close(struct split_files *files)
{
    for (size_t i = 0; i < files->all.count; i++)
        image_close(&files->all.items[i]->image);
}

struct split_finder split_files_finder(struct split_files *files)
{
    return (struct split_finder){next, use, files};
}

size_t split_files_count(const struct split_files *files)
{
    return files->all.count;
}

const struct image *split_files_in_use(const struct split_files *files, size_t index)
{
    return index < files->in_use.count ? &files->in_use.items[index]->image : nullptr;
}

void split_files_rest(struct split_files *files)
{
    while (files->in_use.count)
        files->in_use.items[--files->in_use.count]->is_in_use = false;

    /* Or a tree that is rebuilt again and again would leave every .dwo file mapped. */
    while (files->replaced.count) {
        struct split_file *file = files->replaced.items[--files->replaced.count];
        if (!file->was_used) {
            table_remove(&files->by_stamp, text_hash(file->key), file);
            image_close(&file->image);
        }
    }
}
