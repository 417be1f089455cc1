#include "base/file.h"

#include "base/console.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <time.h>

enum { SECOND = 1000 * 1000 * 1000 };

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static enum file_kind read_status(int result, const struct stat *status, struct file_stamp *stamp)
{
    *stamp = (struct file_stamp){};
    if (result != 0)
        return FILE_ABSENT;
    *stamp = (struct file_stamp){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                                 nanoseconds(status->st_mtim), nanoseconds(status->st_ctim)};
    return S_ISREG(status->st_mode)   ? FILE_REGULAR
           : S_ISDIR(status->st_mode) ? FILE_DIRECTORY
                                      : FILE_SPECIAL;
}

enum file_kind file_stamp_at(const char *path, struct file_stamp *stamp)
{
    struct stat status;
    return read_status(stat(path, &status), &status, stamp);
}

enum file_kind file_stamp_of(int descriptor, struct file_stamp *stamp)
{
    struct stat status;
    return read_status(fstat(descriptor, &status), &status, stamp);
}

bool stamp_is_racy(const struct file_stamp *stamp)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    if (stamp->changed % SECOND == 0)
        now.tv_nsec = 0; /* The file system counts whole seconds. */
    /* A time far ahead is from another machine's clock, and says nothing. */
    return stamp->changed - nanoseconds(now) < SECOND;
}

int file_open(const char *path, struct file_stamp *stamp, const char **problem)
{
    /* Look first: merely opening a device or a FIFO can have effects. */
    const enum file_kind kind = file_stamp_at(path, stamp);
    if (kind > FILE_REGULAR) {
        *problem = kind == FILE_DIRECTORY ? strerror(EISDIR) : "not a regular file";
        return -1;
    }
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor >= 0)
        file_stamp_of(descriptor, stamp);
    else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM)
        fatal("%s: %s", path, strerror(errno));
    else
        *problem = strerror(errno);
    return descriptor;
}

char *path_directory(const char *path)
{
    AUTO_FREE char *copy = xstrdup(path);
    return xstrdup(dirname(copy));
}

void path_make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}
