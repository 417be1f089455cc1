#include "input/lines.h"

#include "base/clock.h"
#include "base/console.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    /* Few enough bytes to be still in the cache when they are parsed. */
    READ_SIZE = 256 * KIB,
    /* Lets a writer get this far ahead while we resolve. */
    PIPE_SIZE = MIB,
    /* Whoever has sent this much at once is not waiting for each answer, and gets a moment
     * to send more: the larger a batch, the less each address costs. */
    BULK_SIZE = 4 * KIB,
    BULK_PATIENCE_MS = 2,
    /* A spin that was in vain is paid for by so many reads without one. */
    SPIN_PENALTY = 16,
    MAX_SPIN_CREDIT = 2 * SPIN_PENALTY,
};

#define BULK_TOTAL_PATIENCE 0.1 /* Seconds. */

/* A caller that waits for each answer sends its next address within this many seconds.
 * Going to sleep and being woken would take as long again. */
#define SPIN_TIME 100e-6

void lines_init(struct lines *lines, size_t capacity)
{
    *lines = (struct lines){.memory = memory_allocate(capacity), .capacity = capacity};
}

void lines_open(struct lines *lines, const char *path)
{
    if (lines->descriptor != STDIN_FILENO)
        close(lines->descriptor);
    const bool is_stdin = strcmp(path, "-") == 0;
    *lines =
        (struct lines){.memory = lines->memory,
                       .capacity = lines->capacity,
                       .unread = {lines->memory, 0},
                       .next_return = lines->memory,
                       .read_count = lines->read_count,
                       .source = is_stdin ? "<stdin>" : path,
                       .descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)};
    if (lines->descriptor < 0)
        fatal("%s: %s", path, strerror(errno));
    fcntl(lines->descriptor, F_SETPIPE_SZ, PIPE_SIZE);
}

static bool wait_for_input(const struct lines *lines, int milliseconds)
{
    return poll(&(struct pollfd){.fd = lines->descriptor, .events = POLLIN}, 1, milliseconds) > 0;
}

static size_t bytes_held(const struct lines *lines)
{
    return (size_t)(text_end(lines->unread) - lines->memory);
}

static void read_more(struct lines *lines)
{
    const size_t held = bytes_held(lines);
    const ssize_t size =
        read(lines->descriptor, lines->memory + held, MIN(lines->capacity - held, READ_SIZE));
    if (size >= 0) {
        lines->unread.size += (size_t)size;
        lines->has_ended = size == 0;
        lines->read_count++;
    } else if (errno == EAGAIN) {
        wait_for_input(lines, -1);
    } else if (errno != EINTR) {
        fatal("%s: %s", lines->source, strerror(errno));
    }
}

/* Finds the first line of what is unread. Returns false if it has not all arrived. */
static bool find_line(struct lines *lines, struct text *text, struct text *raw)
{
    const char *start = lines->unread.data;
    const char *limit = text_end(lines->unread);
    if (lines->next_return < start || (lines->next_return < limit && *lines->next_return != '\r')) {
        const char *unseen = MAX(start, lines->next_return);
        lines->next_return = memchr(unseen, '\r', (size_t)(limit - unseen)) ?: limit;
    }
    const char *from = start + lines->searched;
    const char *end = memchr(from, '\n', (size_t)(lines->next_return - from)) ?: lines->next_return;
    *text = text_between(start, end);
    lines->searched = text->size;
    if (text->size > MAX_LINE_SIZE) {
        *raw = *text = (struct text){start, MAX_LINE_SIZE};
        return true;
    }

    /* Converting a file twice leaves CR CR LF. */
    const char *after = end;
    while (after < limit && *after == '\r' && after < end + 2)
        after++;
    if (after == limit && !lines->has_ended)
        return false;
    *raw = text_between(start, after < limit && *after == '\n' ? after + 1 : MIN(end + 1, limit));
    return raw->size > 0;
}

/* Spins only for as long as that keeps paying: not under `tail -f`, nor where the
 * writer has to wait for this very processor. */
static void await_caller(struct lines *lines)
{
    if (lines->spin_credit++ < 0)
        return;
    const double deadline = clock_seconds() + SPIN_TIME;
    while (!wait_for_input(lines, 0)) {
        if (clock_seconds() > deadline) {
            lines->spin_credit = MIN(lines->spin_credit, MAX_SPIN_CREDIT) - SPIN_PENALTY;
            return;
        }
    }
}

/* Reads more of the batch, if there is room, and more has arrived or is about to. */
static bool top_up(struct lines *lines)
{
    if (lines->has_ended || bytes_held(lines) == lines->capacity)
        return false;
    if (!wait_for_input(lines, 0)) {
        if (bytes_held(lines) < BULK_SIZE)
            return false;
        if (lines->deadline <= 0)
            lines->deadline = clock_seconds() + BULK_TOTAL_PATIENCE;
        if (clock_seconds() > lines->deadline || !wait_for_input(lines, BULK_PATIENCE_MS))
            return false;
    }
    read_more(lines);
    return true;
}

/* Returns false if no input comes by the DEADLINE. */
static bool await_input(const struct lines *lines, double deadline)
{
    return isinf(deadline) ||
           wait_for_input(lines, (int)(1000 * MAX(deadline - clock_seconds(), 0)) + 1);
}

void lines_fill(struct lines *lines, double deadline)
{
    memmove(lines->memory, lines->unread.data, lines->unread.size);
    lines->next_return = lines->unread.data = lines->memory;
    lines->deadline = 0;
    if (lines->line_count && lines->unread.size == 0 && !lines->has_ended)
        await_caller(lines);
    while (!lines->has_ended && !find_line(lines, &(struct text){0}, &(struct text){0})) {
        if (!await_input(lines, deadline))
            return;
        read_more(lines);
    }
    if (lines->line_count == 0 && (text_starts_with(lines->unread, TEXT("\xff\xfe")) ||
                                   text_starts_with(lines->unread, TEXT("\xfe\xff"))))
        fatal("%s: is in UTF-16; convert it with iconv -f UTF-16 -t UTF-8", lines->source);
}

bool lines_next(struct lines *lines, struct line *line)
{
    while (!find_line(lines, &line->text, &line->raw))
        if (!top_up(lines))
            return false;
    lines->unread = text_after(lines->unread, line->raw.size);
    lines->searched = 0;
    const bool is_cut = line->raw.size == line->text.size && lines->unread.size;
    line->kind = lines->in_long_line ? LINE_CONTINUATION : is_cut ? LINE_TOO_LONG : LINE_WHOLE;
    line->source = lines->source;
    line->number = lines->line_count += !lines->in_long_line;
    lines->in_long_line = is_cut;
    /* On any line, since files get joined. */
    text_take(&line->text, TEXT("\xef\xbb\xbf"));
    return true;
}
