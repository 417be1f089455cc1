#include "module/split_files.h"

#include <unistd.h>

enum candidate {
    PACKAGE_OF_MAIN,
    PACKAGE_OF_DEBUG,
    BESIDE_DEBUG,
    AS_COMPILED,
    IN_SYSROOT,
    FLAT_BESIDE_DEBUG,
    CANDIDATE_COUNT
};

struct split_file {
    pthread_mutex_t lock;
    bool tried;
    struct sections *sections; /* NULL if the file is unusable. */
};

struct split_files {
    const struct search *search;
    const struct image *main, *debug;
    struct shared_table by_inode;
    atomic_flag reported_missing, reported_stale;
};

static char *join(const char *directory, const char *name)
{
    return name[0] == '/' ? xstrdup(name) : xasprintf("%s/%s", directory, name);
}

static char *candidate_path(const struct split_files *files, enum candidate candidate,
                            const struct split_search *wanted)
{
    if (candidate <= PACKAGE_OF_DEBUG) {
        const char *path = (candidate == PACKAGE_OF_MAIN ? files->main : files->debug)->path;
        AUTO_FREE char *real = realpath(path, NULL);
        return xasprintf("%s.dwp", real ?: path);
    }
    AUTO_FREE char *home = path_directory(files->debug->path);
    AUTO_FREE char *compiled_in = join(home, wanted->directory ?: ".");
    AUTO_FREE char *as_compiled = join(compiled_in, wanted->name);
    switch (candidate) {
    case BESIDE_DEBUG:
        return join(home, wanted->name);
    case AS_COMPILED:
        return xstrdup(as_compiled);
    case IN_SYSROOT:
        return search_in_sysroot(files->search, as_compiled);
    default:
        return join(home, text_basename(text_of(wanted->name)).data);
    }
}

static struct split_file *file_for(struct split_files *files, const char *path, struct arena *arena)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    return table_share(&files->by_inode, inode_key(&status),
                       ARENA_NEW(arena, struct split_file, .lock = PTHREAD_MUTEX_INITIALIZER),
                       arena);
}

/* Returns NULL, or what is wrong with the file. */
static const char *load(struct split_file *file, const char *path, struct arena *arena)
{
    const char *problem = NULL;
    const int descriptor = image_open_file(path, &problem);
    if (descriptor < 0)
        return problem;
    struct image *image = ARENA_ZEROS(arena, struct image, 1);
    problem = image_map(image, descriptor, path);
    close(descriptor);
    if (problem || image_is_truncated(image))
        return problem ?: "truncated file";
    struct sections *sections = sections_of(image, true, arena);
    sections->touched = true;
    if (!sections_finish(sections))
        return "corrupt compressed data";
    file->sections = sections;
    return NULL;
}

static struct sections *open_once(struct split_files *files, const char *path, struct arena *arena)
{
    struct split_file *file = file_for(files, path, arena);
    if (!file)
        return NULL;
    LOCK_SCOPE(&file->lock);
    if (!file->tried) {
        file->tried = true;
        files->search->report->files_opened++;
        const char *problem = load(file, path, arena);
        if (problem)
            report_error(files->search->report, "%s: %s", path, problem);
    }
    return file->sections;
}

static struct sections *next(void *context, struct split_search *wanted, struct worker *worker)
{
    struct split_files *files = context;
    while (wanted->progress < CANDIDATE_COUNT) {
        AUTO_FREE char *path = candidate_path(files, wanted->progress++, wanted);
        struct sections *sections = open_once(files, path, &worker->lasting);
        if (sections) {
            wanted->last_path = sections->path;
            return sections;
        }
    }
    if (wanted->last_path && !atomic_flag_test_and_set(&files->reported_stale))
        report_warning("%s: ignoring %s: it is from another build", files->main->path,
                       wanted->last_path);
    if (!wanted->last_path && !atomic_flag_test_and_set(&files->reported_missing))
        report_hint(files->search->report,
                    "%s: inline frames are in %s, which is missing; put it or a .dwp file beside "
                    "the binary",
                    files->main->path, wanted->name);
    return NULL;
}

struct split_finder split_files_create(const struct search *search, const struct image *main,
                                       const struct image *debug, struct arena *arena)
{
    return (struct split_finder){
        next, ARENA_NEW(arena, struct split_files, search, main, debug, SHARED_TABLE_INITIALIZER,
                        .reported_missing = ATOMIC_FLAG_INIT, .reported_stale = ATOMIC_FLAG_INIT)};
}
