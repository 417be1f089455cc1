/* Holding a thread of another process still. It is sent no signal, so should we die meanwhile, the
 * kernel lets it go on. */
#pragma once

#include "base/base.h"

#include <sys/types.h>

/* Zeroed, it is none. */
struct tracee {
    pid_t id;
    int signal; /* One that it was about to get, and is still owed. */
};

/* Returns zero or an errno, which is ESRCH if the thread has ended. */
int tracee_stop(struct tracee *tracee, pid_t id);
void tracee_resume(const struct tracee *tracee);

/* A thread of PROCESS that has not ended, as its first may have; failing that, PROCESS. */
pid_t tracee_find_living(pid_t process);

bool tracee_read(pid_t process, uint64_t address, uint32_t size, uint64_t *word);
