/* Running another program, without a shell, to read what it prints. */
#pragma once

#include "base/messages.h"

#include <sys/types.h>

struct child {
    const char *name;
    pid_t id;
    int errors; /* A file of all that it has written to stderr. */
};

/* ARGUMENTS end in null, and the first is sought on PATH. Returns the descriptor of its output, for
 * the caller to close; or -1, with errno set. */
int child_start(struct child *child, const char *const *arguments);

/* Waits for it to end, passes on what it has written to stderr, and returns whether it has
 * succeeded. If not, that is an error about SUBJECT. */
bool child_finish(struct child *child, const char *subject, struct messages *messages);
