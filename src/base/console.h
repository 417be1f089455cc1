/* Writing to stdout and stderr. Any thread may; nothing here allocates, since it may have to
 * say that memory has run out. A line on stderr has its control characters escaped. */
#pragma once

#include "base/text.h"

#include <stdarg.h>

enum { MAX_MESSAGE_SIZE = 2048 };

/* Writes all of TEXT, waiting for room even if DESCRIPTOR does not block. Sets errno on failure. */
bool console_write(int descriptor, struct text text);

/* The same to stdout, where a failure ends the process. */
void console_print(struct text text);

/* A line on stderr, after the program's name. Most callers want base/messages.h. */
PRINTF_LIKE(1) void console_say(const char *format, ...);

/* If stderr is a terminal, shows a line that the next one replaces. */
PRINTF_LIKE(1) void console_progress(const char *format, ...);
void console_progress_end(void);

/* Ends the process with status 1. */
PRINTF_LIKE(1) [[noreturn]] void fatal(const char *format, ...);

/* Ends the process with status 64. */
PRINTF_LIKE(1) [[noreturn]] void fatal_usage(const char *format, ...);
