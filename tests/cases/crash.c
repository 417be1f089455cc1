/* Faults in an inlined function. Each call is the last thing on its line, so an
 * address that is one byte off shows as the wrong line. */
#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

volatile int sink;
int table[16];

void dump(int signal)
{
    void *frames[32];
    const int count = backtrace(frames, 32); /* @backtrace */
    backtrace_symbols_fd(frames, count, STDERR_FILENO);
    _exit(signal != SIGSEGV);
}

static inline __attribute__((always_inline)) void poke(volatile int *cell)
{
    sink = 1;
    *cell = 2; /* @fault */
}

__attribute__((noinline)) void writer(int *cell)
{
    poke(cell); /* @poke */
    sink = 3;
}

static inline __attribute__((always_inline)) void relay(int *cell)
{
    writer(cell); /* @writer */
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    int *volatile cell = NULL;
    if (strcmp(mode, "backtrace") == 0)
        signal(SIGSEGV, dump);
    if (strcmp(mode, "overflow") == 0)
        cell = (int *)malloc(sizeof(int)) + 1;
    if (strcmp(mode, "wait") == 0)
        pause();
    relay(cell); /* @relay */
    sink = 4;
    return 0;
}
