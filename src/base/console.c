#include "base/console.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sysexits.h>
#include <unistd.h>

#define ERASE_TO_END "\033[K"

bool console_write(int descriptor, struct text text)
{
    while (text.size) {
        const ssize_t size = write(descriptor, text.data, text.size);
        if (size >= 0)
            text = text_after(text, (size_t)size);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

void console_print(struct text text)
{
    if (!console_write(STDOUT_FILENO, text))
        fatal("cannot write output: %s", strerror(errno));
}

/* In one write, so that the lines of two threads do not mix. */
[[gnu::format(printf, 2, 0)]] static void say(char ending, const char *format, va_list arguments)
{
    char raw[MAX_MESSAGE_SIZE];
    const int prefix = snprintf(raw, sizeof raw, "%.64s: ", program_invocation_short_name);
    vsnprintf(raw + prefix, sizeof raw - (size_t)prefix, format, arguments);

    char line[sizeof ERASE_TO_END + ESCAPE_SIZE * sizeof raw];
    char *end = text_escape(stpcpy(line, isatty(STDERR_FILENO) ? ERASE_TO_END : ""), text_of(raw));
    *end++ = ending;
    console_write(STDERR_FILENO, text_between(line, end));
}

#define SAY(ending, format)                                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        say(ending, format, arguments);                                                            \
        va_end(arguments);                                                                         \
    } while (0)

void console_say(const char *format, ...)
{
    SAY('\n', format);
}

void console_progress(const char *format, ...)
{
    if (isatty(STDERR_FILENO))
        SAY('\r', format);
}

void console_progress_end(void)
{
    if (isatty(STDERR_FILENO))
        console_write(STDERR_FILENO, TEXT("\r" ERASE_TO_END));
}

void fatal(const char *format, ...)
{
    SAY('\n', format);
    _exit(EXIT_FAILURE);
}

void fatal_usage(const char *format, ...)
{
    SAY('\n', format);
    char advice[MAX_MESSAGE_SIZE];
    snprintf(advice, sizeof advice, "Try '%.64s --help' for more information.\n",
             program_invocation_short_name);
    console_write(STDERR_FILENO, text_of(advice));
    _exit(EX_USAGE);
}
