/* Messages on stderr, and what the run must remember for its exit status and
 * its statistics. Any thread may report. Control characters are escaped. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

struct report {
    bool hints; /* Whether to mention debug information that is merely absent. */
    atomic_bool failed, met_long_name;
    _Atomic uint64_t files_opened, units_swept;
};

/* Something that the user should know, but which is no failure. */
PRINTF_LIKE(1) void report_warning(const char *format, ...);

/* A warning that is given only if hints are on. */
PRINTF_LIKE(2) void report_hint(const struct report *report, const char *format, ...);

/* A failure that the run survives, to end with status 1. */
PRINTF_LIKE(2) void report_error(struct report *report, const char *format, ...);

/* Ends the process with status 1. */
PRINTF_LIKE(1) _Noreturn void report_fatal(const char *format, ...);

/* The same, for a signal handler. */
_Noreturn void report_fatal_from_signal(const char *message);

/* Ends the process with status 64. */
PRINTF_LIKE(1) _Noreturn void report_usage(const char *format, ...);

/* If stderr is a terminal, shows a line that the next message or progress replaces. */
PRINTF_LIKE(1) void report_progress(const char *format, ...);
void report_progress_end(void);

/* Seconds on a clock that never goes back. */
double report_clock(void);
