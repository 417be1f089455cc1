/* Some paths on this machine, in one block of the heap. Zeroed, there are none. */
#pragma once

#include "base/memory.h"

#include <argz.h>

struct path_list {
    char *paths;
    size_t size;
};

static inline void path_list_add(struct path_list *list, const char *path)
{
    if (argz_add(&list->paths, &list->size, path) != 0)
        xmalloc_failed(list->size);
}

/* The one after PATH, or the first if that is null; null after the last. */
static inline const char *path_list_next(const struct path_list *list, const char *path)
{
    return argz_next(list->paths, list->size, path);
}

static inline void path_list_clear(struct path_list *list)
{
    free(list->paths);
    *list = (struct path_list){};
}
