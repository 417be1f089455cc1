/* Has threads that wait in two places, and then ends as its first argument says. The second is how
 * many threads. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline))

volatile int sink;
pthread_barrier_t ready;

static inline __attribute__((always_inline)) void rest(void)
{
    pthread_barrier_wait(&ready);
    for (;;)
        pause(); /* @pause */
}

FUNCTION void *worker(void *unused)
{
    rest(); /* @worker */
    return unused;
}

FUNCTION void *watcher(void *unused)
{
    sink = 1;
    rest(); /* @watcher */
    return unused;
}

FUNCTION void smash(void)
{
    ((void *volatile *)__builtin_frame_address(0))[1] = (char *)watcher + 3;
    *(volatile int *)(size_t)sink = 0; /* @smash */
}

FUNCTION void finish(const char *how)
{
    void (*volatile nothing)(void) = NULL;
    if (strcmp(how, "abort") == 0)
        abort(); /* @abort */
    if (strcmp(how, "null") == 0)
        nothing(); /* @null */
    if (strcmp(how, "smash") == 0)
        smash();
    puts("ready");
    fflush(stdout);
    if (strcmp(how, "leave") == 0)
        pthread_exit(NULL);
    getchar();
    sink = 2;
}

int main(int argc, char **argv)
{
    const int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 4;
    pthread_barrier_init(&ready, NULL, count + 1);
    for (int i = 0; i < count; i++)
        pthread_create(&(pthread_t){0}, NULL, i ? worker : watcher, NULL);
    pthread_barrier_wait(&ready);
    usleep(200 * 1000);
    finish(argv[1]); /* @finish */
    puts("done");
    return 0;
}
