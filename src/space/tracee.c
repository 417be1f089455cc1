#include "space/tracee.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Seconds. A thread that is waiting for a disk or a server cannot be stopped until it has done. */
static constexpr double PATIENCE = 1;

enum { PAUSE_MICROSECONDS = 20 };

static bool has_ended(pid_t id)
{
    AUTO_FREE char *path = string_format("/proc/%d/exe", id);
    return readlink(path, &(char){}, 1) < 0 && errno == ENOENT;
}

int tracee_stop(struct tracee *tracee, pid_t id)
{
    if (ptrace(PTRACE_SEIZE, id, nullptr, nullptr) != 0 ||
        ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr) != 0) {
        const int error = errno;
        return has_ended(id) ? ESRCH : error;
    }
    int status = 0;
    pid_t changed = 0;
    for (const double deadline = clock_seconds() + PATIENCE;
         (changed = waitpid(id, &status, __WALL | WNOHANG)) == 0; usleep(PAUSE_MICROSECONDS))
        if (clock_seconds() > deadline)
            return EBUSY;
    if (changed < 0 || !WIFSTOPPED(status))
        return ESRCH;
    const bool is_event = status >> 16;
    *tracee = (struct tracee){id, is_event ? 0 : WSTOPSIG(status)};
    return 0;
}

void tracee_resume(const struct tracee *tracee)
{
    if (tracee->id)
        ptrace(PTRACE_DETACH, tracee->id, nullptr, (void *)(intptr_t)tracee->signal);
}

pid_t tracee_find_living(pid_t process)
{
    AUTO_FREE char *path = string_format("/proc/%d/task", process);
    DIR *tasks = has_ended(process) ? opendir(path) : nullptr;
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        const pid_t id = (pid_t)strtol(task->d_name, nullptr, 10);
        process = id && !has_ended(id) ? id : process;
    }
    if (tasks)
        closedir(tasks);
    return process;
}

bool tracee_read(pid_t process, uint64_t address, uint32_t size, uint64_t *word)
{
    uint8_t bytes[sizeof *word];
    if (process_vm_readv(process, &(struct iovec){bytes, size}, 1,
                         &(struct iovec){(void *)(uintptr_t)address, size}, 1, 0) != (ssize_t)size)
        return false;
    *word = cursor_unsigned(&(struct cursor){bytes, bytes + size, BYTE_ORDER == BIG_ENDIAN, false},
                            size);
    return true;
}
