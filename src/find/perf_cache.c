#include "find/perf_cache.h"

#include "base/file.h"
#include "base/sort.h"

#include <dirent.h>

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
