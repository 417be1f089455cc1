#include "space/tracee.h"

#include "base/clock.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Seconds. A thread that is waiting for a disk or a server cannot be stopped until it has done. */
static constexpr double PATIENCE = 1;

enum { PAUSE_MICROSECONDS = 20 };

int tracee_stop(struct tracee *tracee, pid_t id)
{
    if (ptrace(PTRACE_SEIZE, id, nullptr, nullptr) != 0 ||
        ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr) != 0)
        return errno;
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

bool tracee_read(pid_t process, uint64_t address, uint64_t *word)
{
    return process_vm_readv(process, &(struct iovec){word, sizeof *word}, 1,
                            &(struct iovec){(void *)(uintptr_t)address, sizeof *word}, 1,
                            0) == sizeof *word;
}
