#include "base/messages.h"

#include "base/clock.h"
#include "base/console.h"

#include <stdio.h>

enum { MAX_REMEMBERED = 16384 };
static constexpr double QUIET_SECONDS = 3600;

void messages_init(struct messages *messages, bool gives_hints)
{
    *messages = (struct messages){gives_hints, .lock = PTHREAD_MUTEX_INITIALIZER};
    cache_init(&messages->given, sizeof(struct retry), MAX_REMEMBERED, nullptr);
}

static bool is_news(struct messages *messages, const char *key)
{
    LOCK_SCOPE(&messages->lock);
    struct retry *again = cache_get(&messages->given, text_of(key));
    if (!retry_is_due(*again))
        return false;
    again->due = clock_seconds() + QUIET_SECONDS;
    return true;
}

#define FORMAT(message, format)                                                                    \
    char message[MAX_MESSAGE_SIZE];                                                                \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(message, sizeof(message), format, arguments);                                        \
    va_end(arguments)

static void give(struct messages *messages, const char *message)
{
    if (is_news(messages, message))
        console_say("%s", message);
}

void message_warning(struct messages *messages, const char *format, ...)
{
    FORMAT(message, format);
    give(messages, message);
}

void message_warning_about(struct messages *messages, const char *subject, const char *format, ...)
{
    char key[MAX_MESSAGE_SIZE];
    snprintf(key, sizeof key, "%p%s", (const void *)format, subject);
    if (is_news(messages, key)) {
        FORMAT(message, format);
        console_say("%s", message);
    }
}

void message_hint(struct messages *messages, const char *format, ...)
{
    if (messages->gives_hints) {
        FORMAT(message, format);
        give(messages, message);
    }
}

void message_error(struct messages *messages, const char *format, ...)
{
    messages->has_failed = true;
    FORMAT(message, format);
    give(messages, message);
}
