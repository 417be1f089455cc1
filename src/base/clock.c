#include "base/clock.h"

#include <sys/param.h>
#include <time.h>

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

struct retry retry_after(double started)
{
    const double took = clock_seconds() - started;
    return (struct retry){started + MAX(1, 5 * took)};
}
