/* Time, and the one rule for how long a failure is believed. */
#pragma once

#include "base/base.h"

/* Seconds on a clock that never goes back. */
double clock_seconds(void);

/* When to look again for something that was missing. Zeroed, it is due. */
struct retry {
    double due;
};

static inline bool retry_is_due(struct retry retry)
{
    return clock_seconds() >= retry.due;
}

/* For a search that began at STARTED and has just ended: a second after it began or, if it was
 * slow, late enough that searching takes no more than a fifth of the time. */
struct retry retry_after(double started);
