#include "base/replace.h"

#include "base/console.h"
#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int replace_file(const char *path, struct text contents)
{
    AUTO_FREE char *real = realpath(path, nullptr);
    path = real ?: path;
    AUTO_FREE char *folder = path_directory(path);
    AUTO_FREE char *temporary = string_format("%s/.addrsweep-XXXXXX", folder);
    path_make_folders(temporary);
    const int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    const mode_t mask = umask(0);
    umask(mask);
    const bool is_done = console_write(descriptor, contents) &&
                         fchmod(descriptor, 0666 & ~mask) == 0 && fdatasync(descriptor) == 0 &&
                         rename(temporary, path) == 0;
    const int error = is_done ? 0 : errno;
    if (!is_done)
        unlink(temporary);
    close(descriptor);
    return error;
}
