/* For LD_PRELOAD: the monotonic clock, and poll, run a thousand times as fast. */
#include <poll.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { FACTOR = 1000, SECOND = 1000 * 1000 * 1000 };

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' are reserved.
int clock_gettime(clockid_t clock, struct timespec *time)
{
    const int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_MONOTONIC)
        *time = (struct timespec){time->tv_sec * FACTOR + time->tv_nsec * FACTOR / SECOND,
                                  time->tv_nsec * FACTOR % SECOND};
    return result;
}

int poll(struct pollfd *descriptors, nfds_t count, int milliseconds)
{
    const struct timespec time = {milliseconds / FACTOR / 1000,
                                  milliseconds % (FACTOR * 1000) * 1000L};
    return ppoll(descriptors, count, milliseconds < 0 ? NULL : &time, NULL);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
