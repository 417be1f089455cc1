#include "elf/watch.h"

#include "base/memory.h"
#include "elf/guard.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

struct watch {
    char *path;
    int descriptor; /* -1 unless it is held. */
    bool is_lent;
    struct file_stamp stamp;
    struct guard *guard;
    struct text header, build_id; /* In the contents, */
    char copies[];                /* and as they were. */
};

struct watch *watch_create(const struct origin *origin, struct text contents, struct text build_id)
{
    const struct text header = {contents.data, MIN(contents.size, sizeof(Elf64_Ehdr))};
    struct watch *watch = memory_allocate(sizeof *watch + header.size + build_id.size);
    *watch = (struct watch){xstrdup(origin->path), -1,     false,   origin->stamp,
                            guard_add(contents),   header, build_id};
    if (header.size)
        memcpy(watch->copies, header.data, header.size);
    if (build_id.size)
        memcpy(watch->copies + header.size, build_id.data, build_id.size);
    return watch;
}

void watch_destroy(struct watch *watch)
{
    if (watch->descriptor >= 0 && !watch->is_lent)
        close(watch->descriptor);
    guard_remove(watch->guard);
    free(watch->path);
    free(watch);
}

struct file_stamp watch_stamp(const struct watch *watch)
{
    return watch->stamp;
}

void watch_hold(struct watch *watch)
{
    if (watch->descriptor < 0)
        watch->descriptor = open(watch->path, O_PATH | O_CLOEXEC);
}

void watch_share(struct watch *watch, int descriptor)
{
    watch->descriptor = descriptor;
    watch->is_lent = descriptor >= 0;
}

bool watch_looks_intact(const struct watch *watch)
{
    const size_t size = watch->header.size;
    return text_equals(watch->header, (struct text){watch->copies, size}) &&
           text_equals(watch->build_id,
                       (struct text){watch->copies + size, watch->build_id.size}) &&
           !guard_has_tripped(watch->guard);
}

bool watch_is_intact(const struct watch *watch)
{
    const struct file_stamp *then = &watch->stamp;
    struct file_stamp now;
    const enum file_kind kind = watch->descriptor < 0 ? file_stamp_at(watch->path, &now)
                                                      : file_stamp_of(watch->descriptor, &now);
    const bool is_elsewhere = kind == FILE_ABSENT || !stamps_share_inode(&now, then);
    return watch_looks_intact(watch) &&
           (is_elsewhere ||
            (now.size == then->size && (now.modified == then->modified || watch->build_id.size)));
}
