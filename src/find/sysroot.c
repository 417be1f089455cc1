#include "find/sysroot.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* As in the kernel. */

/* Moves PLACE, of which the first ROOT_SIZE bytes are the root, along PATH.
 * openat2 would do the same, but old kernels lack it and many containers refuse it. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_LINKS deep.
static bool walk(char place[PATH_MAX], size_t root_size, struct text path, uint32_t *links)
{
    if (text_starts_with(path, TEXT("/")))
        place[root_size] = '\0';
    while (path.size) {
        const struct text name = text_take_field(&path, '/');
        const size_t size = strlen(place);
        if (text_equals(name, TEXT("..")) && size > root_size)
            *strrchr(place, '/') = '\0';
        if (name.size == 0 || text_equals(name, TEXT(".")) || text_equals(name, TEXT("..")))
            continue;
        if (size + 1 + name.size >= PATH_MAX)
            return false;
        sprintf(place + size, "/%.*s", TEXT_ARGUMENTS(name));

        char target[PATH_MAX];
        const ssize_t target_size = readlink(place, target, sizeof target);
        if (target_size < 0 && errno == EINVAL)
            continue; /* It is there, and no link. */
        place[size] = '\0';
        if (target_size < 0 || ++*links > MAX_LINKS ||
            !walk(place, root_size, (struct text){target, (size_t)target_size}, links))
            return false;
    }
    return true;
}

char *sysroot_resolve(const struct finder *finder, const char *path)
{
    if (!finder->sysroot)
        return xstrdup(path);
    char place[PATH_MAX];
    if (!realpath(finder->sysroot, place))
        return xstrdup("");
    if (strcmp(place, "/") == 0)
        place[0] = '\0';
    return xstrdup(walk(place, strlen(place), text_of(path), &(uint32_t){}) ? place : "");
}
