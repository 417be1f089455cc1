#include "elf/guard.h"

#include "base/lock.h"
#include "base/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

struct guard {
    atomic_uintptr_t start, end; /* Empty while it is not in use. */
    atomic_bool has_tripped;
    struct guard *older, *next_free;
};

/* A signal handler has nothing but globals. It takes no lock, so guards are never freed, only
 * used again. */
static struct {
    _Atomic(struct guard *) newest;
    atomic_size_t count;
    pthread_mutex_t lock;
    struct guard *free;
} guards = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void on_bus_error(int number, siginfo_t *signal_info, void *)
{
    const int error = errno;
    const uintptr_t address = (uintptr_t)signal_info->si_addr;
    const uintptr_t page = address - address % (uintptr_t)getpagesize();

    /* All the rest goes at once, since each hole would count as a mapping. A file that has no
     * guard is one that a library is just opening, and its stamp will show what happened. */
    uintptr_t end = address + 1;
    for (struct guard *guard = guards.newest; guard; guard = guard->older) {
        /* Twice, in case another thread gives it a new use meanwhile. */
        const uintptr_t limit = guard->end;
        if (guard->start <= address && address < limit && guard->end == limit) {
            guard->has_tripped = true;
            end = limit;
        }
    }
    if (signal_info->si_code != BUS_ADRERR ||
        mmap((void *)page, end - page, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) == MAP_FAILED) {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = error;
}

void guard_install(void)
{
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              nullptr);
}

struct guard *guard_add(struct text mapping)
{
    LOCK_SCOPE(&guards.lock);
    if (!guards.free)
        guards.newest = guards.free = MEMORY_NEW(struct guard, .older = guards.newest);
    struct guard *guard = guards.free;
    guards.free = guard->next_free;
    guards.count++;
    guard->has_tripped = false;
    guard->start = (uintptr_t)mapping.data;
    guard->end = (uintptr_t)text_end(mapping);
    return guard;
}

void guard_remove(struct guard *guard)
{
    LOCK_SCOPE(&guards.lock);
    guard->end = 0;
    guard->next_free = guards.free;
    guards.free = guard;
    guards.count--;
}

bool guard_has_tripped(const struct guard *guard)
{
    return guard->has_tripped;
}

size_t guard_count(void)
{
    return guards.count;
}
