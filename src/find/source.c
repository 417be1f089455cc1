#include "find/source.h"

#include "base/file.h"
#include "find/download.h"
#include "find/sysroot.h"

#include <unistd.h>

enum { MAX_SOURCE_SIZE = 64 * MIB };

/* Takes over DESCRIPTOR. The text is null if it will not do, and then *PROBLEM says why. */
static struct text read_checked(int descriptor, const uint8_t *md5, const char **problem,
                                struct arena *arena)
{
    struct file_stamp stamp;
    file_stamp_of(descriptor, &stamp);
    const size_t size = stamp.size <= MAX_SOURCE_SIZE ? stamp.size : 0;
    char *data = arena_allocate(arena, size);
    /* A download is left at its end. */
    const ssize_t got = pread(descriptor, data, size, 0);
    const struct text text = {data, got > 0 ? (size_t)got : 0};
    close(descriptor);

    uint8_t sum[MD5_SIZE];
    if (size < stamp.size)
        *problem = "is larger than 64 MiB";
    else if (md5 && memcmp(md5_buffer(text.data, text.size, sum), md5, sizeof sum) != 0)
        *problem = "is not the file that was compiled";
    else
        return text;
    return (struct text){};
}

struct text source_read(struct finder *finder, const struct source_claim *claim,
                        struct arena *arena)
{
    AUTO_FREE char *rooted = finder->sysroot ? sysroot_resolve(finder, claim->path) : nullptr;
    AUTO_FREE char *downloaded = nullptr;
    const char *const paths[] = {rooted ?: "", claim->path};
    const char *problem = nullptr;
    for (size_t i = 0; i <= countof(paths); i++) {
        const int descriptor =
            i < countof(paths) ? file_open(paths[i], &(struct file_stamp){}, &(const char *){})
            : claim->built_from[0] == '/'
                ? download(finder, ARTIFACT_SOURCE, claim->build_id, claim->built_from, &downloaded)
                : -1;
        const struct text text = descriptor < 0
                                     ? (struct text){}
                                     : read_checked(descriptor, claim->md5, &problem, arena);
        if (text.data)
            return text;
    }
    if (problem)
        message_warning(finder->messages, "%s: %s, and is not shown", claim->path, problem);
    else
        message_warning_about(
            finder->messages, "",
            "%s: cannot be read, and is not shown, nor is any other such; see --prefix-map",
            claim->path);
    return TEXT("");
}
