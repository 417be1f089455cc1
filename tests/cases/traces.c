/* Prints a backtrace from each kind of place where one is odd. Every frame that is a call has a
 * line of its own, and the mode names the kind. PAD moves the code without changing the lines. */
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#ifndef PAD
#define PAD ""
#endif
#define FUNCTION __attribute__((noinline))

volatile int sink;

FUNCTION void print(void)
{
    void *frames[64];
    __asm__ volatile(PAD);
    backtrace_symbols_fd(frames, backtrace(frames, 64), STDOUT_FILENO);
    sink = 1;
}

FUNCTION void inner(void)
{
    __asm__ volatile(PAD);
    print();
    sink = 2;
}

FUNCTION void tail(void)
{
    sink = 3;
    inner();
}

FUNCTION void *thread(void *unused)
{
    inner();
    sink = 4;
    return unused;
}

FUNCTION void handler(int number)
{
    inner();
    _exit(number == 0);
}

FUNCTION int compare(const void *a, const void *b)
{
    inner();
    return a < b;
}

FUNCTION __attribute__((noreturn)) void leave(void)
{
    inner();
    _exit(0);
}

FUNCTION void last_call(void)
{
    sink = 5;
    leave();
}

/* Its first instruction faults, so the byte before is another function's. */
FUNCTION void fault(volatile int *cell)
{
    *cell = 6;
}

FUNCTION void coroutine(void)
{
    static char stack[1 << 16];
    static ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, inner, 0);
    swapcontext(&caller, &callee);
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    void (*volatile pointer)(void) = inner;
    int *volatile nowhere = NULL;
    pthread_t other;
    signal(SIGSEGV, handler);
    signal(SIGUSR1, handler);
    if (strcmp(mode, "tail") == 0)
        tail();
    if (strcmp(mode, "pointer") == 0)
        pointer();
    if (strcmp(mode, "thread") == 0 && pthread_create(&other, NULL, thread, NULL) == 0)
        pthread_join(other, NULL);
    if (strcmp(mode, "callback") == 0)
        qsort((char[2]){0}, 2, 1, compare);
    if (strcmp(mode, "coroutine") == 0)
        coroutine();
    if (strcmp(mode, "raise") == 0)
        raise(SIGUSR1);
    if (strcmp(mode, "fault") == 0)
        fault(nowhere);
    if (strcmp(mode, "noreturn") == 0)
        last_call();
    return 0;
}
