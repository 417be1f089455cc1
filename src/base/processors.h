/* The processors that this process may use. */
#pragma once

#include "base/base.h"

#include <pthread.h>

/* How many threads can run at once: the processors in our affinity mask, or fewer if a control
 * group allows less time than that. At least 1. */
uint32_t processors_count(void);

/* The lowest CPU quota of the control groups that the file at MEMBERSHIP lists, or of any above
 * them, in whole processors rounded up; UINT32_MAX if none has one. They are mounted
 * under MOUNT. */
uint32_t processors_quota(const char *membership, const char *mount);

/* Like pthread_create, but the thread starts on another processor than the caller's. Linux would
 * often leave it waiting on the same one for some milliseconds, which is all that a small
 * job has. */
bool processors_start_thread(pthread_t *id, size_t stack_size, void *(*run)(void *argument),
                             void *argument);
