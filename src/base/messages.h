/* What a run has to say on stderr. Any thread may speak.
 *
 * Files are looked for again and again, and modules are closed and opened anew, so the same
 * thing goes wrong many times. Callers need not keep track: a message that has been given in
 * the last hour is not given again. */
#pragma once

#include "base/cache.h"
#include "base/lock.h"

#include <stdatomic.h>

struct messages {
    bool gives_hints;
    atomic_bool has_failed; /* There has been an error, so the run is to end with status 1. */
    pthread_mutex_t lock;
    struct cache given;
};

void messages_init(struct messages *messages, bool gives_hints);

/* Something that the user should know, but which is no failure. */
PRINTF_LIKE(2) void message_warning(struct messages *messages, const char *format, ...);

/* A warning that stands for all those with its FORMAT and SUBJECT, whatever else they say. */
PRINTF_LIKE(3)
void message_warning_about(struct messages *messages, const char *subject, const char *format, ...);

/* A warning that debug information is merely absent, given only if hints are on. */
PRINTF_LIKE(2) void message_hint(struct messages *messages, const char *format, ...);

/* A failure that the run survives. */
PRINTF_LIKE(2) void message_error(struct messages *messages, const char *format, ...);
