#include "base/report.h"

#include "base/buffer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/uio.h>
#include <sysexits.h>
#include <time.h>
#include <unistd.h>

enum { MESSAGE_SIZE = 2048, ESCAPE_SIZE = 4 };

#define ERASE_LINE "\r\033[K"

/* Allocates nothing, since it may have to say that memory has run out. */
__attribute__((format(printf, 2, 0))) static void say(char ending, const char *format,
                                                      va_list arguments)
{
    char raw[MESSAGE_SIZE];
    const int prefix = snprintf(raw, sizeof raw, "%.64s: ", program_invocation_short_name);
    vsnprintf(raw + prefix, sizeof raw - (size_t)prefix, format, arguments);

    char escaped[ESCAPE_SIZE * sizeof raw + sizeof ERASE_LINE + BUFFER_SLACK];
    struct buffer line = {.items = escaped, .capacity = sizeof escaped};
    if (isatty(STDERR_FILENO))
        BUFFER_ADD(&line, "\033[K");
    buffer_add_printable(&line, text_of(raw));
    buffer_add_char(&line, ending);
    fwrite(line.items, 1, line.count, stderr);
}

#define SAY(ending, format)                                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        say(ending, format, arguments);                                                            \
        va_end(arguments);                                                                         \
    } while (0)

void report_warning(const char *format, ...)
{
    SAY('\n', format);
}

void report_hint(const struct report *report, const char *format, ...)
{
    if (report->hints)
        SAY('\n', format);
}

void report_error(struct report *report, const char *format, ...)
{
    report->failed = true;
    SAY('\n', format);
}

void report_fatal(const char *format, ...)
{
    SAY('\n', format);
    _exit(EXIT_FAILURE);
}

void report_fatal_from_signal(const char *message)
{
    const struct iovec pieces[] = {
        {program_invocation_short_name, strlen(program_invocation_short_name)},
        {": ", 2},
        {(char *)message, strlen(message)},
        {"\n", 1}};
    (void)!writev(STDERR_FILENO, pieces, COUNT_OF(pieces));
    _exit(EXIT_FAILURE);
}

void report_usage(const char *format, ...)
{
    SAY('\n', format);
    fprintf(stderr, "Try '%s --help' for more information.\n", program_invocation_short_name);
    _exit(EX_USAGE);
}

void report_progress(const char *format, ...)
{
    if (isatty(STDERR_FILENO))
        SAY('\r', format);
}

void report_progress_end(void)
{
    if (isatty(STDERR_FILENO))
        fputs(ERASE_LINE, stderr);
}

double report_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
