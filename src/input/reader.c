#include "input/reader.h"

#include "base/report.h"

#include <errno.h>
#include <fcntl.h>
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

void reader_init(struct reader *reader, size_t capacity)
{
    *reader = (struct reader){.memory = memory_allocate(capacity), .capacity = capacity};
}

void reader_open(struct reader *reader, const char *path)
{
    if (reader->descriptor != STDIN_FILENO)
        close(reader->descriptor);
    const bool is_stdin = strcmp(path, "-") == 0;
    *reader =
        (struct reader){.memory = reader->memory,
                        .capacity = reader->capacity,
                        .unread = {reader->memory, 0},
                        .next_return = reader->memory,
                        .source = is_stdin ? "<stdin>" : path,
                        .descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)};
    if (reader->descriptor < 0)
        report_fatal("%s: %s", path, strerror(errno));
    fcntl(reader->descriptor, F_SETPIPE_SZ, PIPE_SIZE);
}

static bool wait_for_input(const struct reader *reader, int milliseconds)
{
    return poll(&(struct pollfd){.fd = reader->descriptor, .events = POLLIN}, 1, milliseconds) > 0;
}

static size_t bytes_held(const struct reader *reader)
{
    return (size_t)(text_end(reader->unread) - reader->memory);
}

static void read_more(struct reader *reader)
{
    const size_t held = bytes_held(reader);
    const ssize_t size =
        read(reader->descriptor, reader->memory + held, MIN(reader->capacity - held, READ_SIZE));
    if (size >= 0) {
        reader->unread.size += (size_t)size;
        reader->has_ended = size == 0;
    } else if (errno == EAGAIN) {
        wait_for_input(reader, -1);
    } else if (errno != EINTR) {
        report_fatal("%s: %s", reader->source, strerror(errno));
    }
}

/* Finds the first line of what is unread. Returns false if it has not all arrived. */
static bool find_line(struct reader *reader, struct text *text, struct text *raw)
{
    const char *start = reader->unread.data;
    const char *limit = text_end(reader->unread);
    if (reader->next_return < start ||
        (reader->next_return < limit && *reader->next_return != '\r')) {
        const char *from = MAX(start, reader->next_return);
        reader->next_return = memchr(from, '\r', (size_t)(limit - from)) ?: limit;
    }
    const char *end =
        memchr(start, '\n', (size_t)(reader->next_return - start)) ?: reader->next_return;
    *text = text_between(start, end);
    if (text->size > MAX_LINE_SIZE) {
        *raw = *text = (struct text){start, MAX_LINE_SIZE};
        return true;
    }

    /* Converting a file twice leaves CR CR LF. */
    const char *after = end;
    while (after < limit && *after == '\r' && after < end + 2)
        after++;
    if (after == limit && !reader->has_ended)
        return false;
    *raw = text_between(start, after < limit && *after == '\n' ? after + 1 : MIN(end + 1, limit));
    return raw->size > 0;
}

/* Spins only for as long as that keeps paying: not under `tail -f`, nor where the
 * writer has to wait for this very processor. */
static void await_caller(struct reader *reader)
{
    if (reader->spin_credit++ < 0)
        return;
    const double deadline = report_clock() + SPIN_TIME;
    while (!wait_for_input(reader, 0)) {
        if (report_clock() > deadline) {
            reader->spin_credit = MIN(reader->spin_credit, MAX_SPIN_CREDIT) - SPIN_PENALTY;
            return;
        }
    }
}

/* Reads more of the batch, if there is room, and more has arrived or is about to. */
static bool top_up(struct reader *reader)
{
    if (reader->has_ended || bytes_held(reader) == reader->capacity)
        return false;
    if (!wait_for_input(reader, 0)) {
        if (bytes_held(reader) < BULK_SIZE)
            return false;
        if (reader->deadline <= 0)
            reader->deadline = report_clock() + BULK_TOTAL_PATIENCE;
        if (report_clock() > reader->deadline || !wait_for_input(reader, BULK_PATIENCE_MS))
            return false;
    }
    read_more(reader);
    return true;
}

void reader_fill(struct reader *reader)
{
    memmove(reader->memory, reader->unread.data, reader->unread.size);
    reader->next_return = reader->unread.data = reader->memory;
    reader->deadline = 0;
    if (reader->line_count && reader->unread.size == 0 && !reader->has_ended)
        await_caller(reader);
    while (!reader->has_ended && !find_line(reader, &(struct text){0}, &(struct text){0}))
        read_more(reader);
    if (reader->line_count == 0 && (text_starts_with(reader->unread, TEXT("\xff\xfe")) ||
                                    text_starts_with(reader->unread, TEXT("\xfe\xff"))))
        report_fatal("%s: is in UTF-16; convert it with iconv -f UTF-16 -t UTF-8", reader->source);
}

bool reader_next(struct reader *reader, struct line *line)
{
    while (!find_line(reader, &line->text, &line->raw))
        if (!top_up(reader))
            return false;
    reader->unread = text_after(reader->unread, line->raw.size);
    const bool is_cut = line->raw.size == line->text.size && reader->unread.size;
    line->kind = reader->in_long_line ? LINE_CONTINUATION : is_cut ? LINE_TOO_LONG : LINE_WHOLE;
    line->source = reader->source;
    line->number = reader->line_count += !reader->in_long_line;
    reader->in_long_line = is_cut;
    /* On any line, since files get joined. */
    text_take(&line->text, TEXT("\xef\xbb\xbf"));
    return true;
}
