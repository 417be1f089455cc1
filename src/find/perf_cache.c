#include "find/perf_cache.h"

#include "base/file.h"
#include "base/sort.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

char *perf_cache_directory(void)
{
    const char *chosen = getenv("PERF_BUILDID_DIR");
    return chosen ? xstrdup(chosen) : string_format("%s/.debug", getenv("HOME") ?: "");
}

void perf_cache_list(struct text path, struct path_list *copies, struct arena *scratch)
{
    AUTO_FREE char *cache = perf_cache_directory();
    AUTO_FREE char *home = string_format("%s/%.*s", cache, TEXT_ARGUMENTS(path));
    DIR *directory = opendir(home);
    if (!directory)
        return;

    ARENA_SCOPE(scratch);
    VECTOR(const char *) paths = {};
    VECTOR(struct pair) ages = {};
    for (const struct dirent *entry; (entry = readdir(directory));) {
        AUTO_FREE char *folder = string_format("%s/%s", home, entry->d_name);
        AUTO_FREE char *copy = string_format("%s/elf", folder);
        struct file_stamp stamp;
        if (!file_is_regular(copy) || !file_stamp_at(folder, &stamp))
            continue;
        VECTOR_PUSH(scratch, &ages, (struct pair){~stamp.modified, paths.count});
        const char *kept = arena_string(scratch, copy);
        VECTOR_PUSH(scratch, &paths, kept);
    }
    closedir(directory);
    sort_pairs(ages.items, ages.count, scratch);
    for (size_t i = 0; i < ages.count; i++)
        path_list_add(copies, paths.items[ages.items[i].value]);
}

/* The folder in CACHE for a build ID, for the caller to free. */
static char *folder_for(const char *cache, struct text id)
{
    return string_format("%s/.build-id/%.2s/%.*s", cache, id.data,
                         TEXT_ARGUMENTS(text_after(id, 2)));
}

bool perf_cache_has(struct text id)
{
    AUTO_FREE char *cache = perf_cache_directory();
    AUTO_FREE char *folder = folder_for(cache, id);
    return access(folder, X_OK) == 0;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    remove(path);
    return 0;
}

/* A child waits for the end of a pipe, which comes however this process ends. */
static void remove_at_exit(const char *folder)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    if (fork() != 0) {
        close(ends[0]);
        return;
    }
    setsid();
    dup2(ends[0], STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    while (read(STDIN_FILENO, &(char){}, 1) > 0) {
    }
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    _exit(EXIT_SUCCESS);
}

static void link_to(const char *target, char *path)
{
    path_make_folders(path);
    AUTO_FREE char *real = realpath(target, nullptr);
    /* Without its link, a file is merely absent, as it would have been. */
    [[maybe_unused]] const int status = real ? symlink(real, path) : -1;
}

char *perf_cache_make(const struct perf_cache_entry *entries, size_t count)
{
    char *root = string_format("%s/addrsweep-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
    if (!mkdtemp(root)) {
        free(root);
        return nullptr;
    }
    remove_at_exit(root);
    AUTO_FREE char *cache = perf_cache_directory();
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *cached = folder_for(cache, entries[i].id);
        AUTO_FREE char *folder = folder_for(root, entries[i].id);
        AUTO_FREE char *file = string_format("%s/elf", folder);
        link_to(entries[i].path ?: cached, entries[i].path ? file : folder);
    }
    /* The kernel's symbols are sought by name. */
    AUTO_FREE char *cached = string_format("%s/[kernel.kallsyms]", cache);
    AUTO_FREE char *own = string_format("%s/[kernel.kallsyms]", root);
    link_to(cached, own);
    return root;
}
