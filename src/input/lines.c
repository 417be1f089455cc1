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

static constexpr double BULK_TOTAL_PATIENCE = 0.1; /* Seconds. */

/* A caller that waits for each answer sends its next address within this many seconds.
 * Going to sleep and being woken would take as long again. */
static constexpr double SPIN_TIME = 100e-6;

void lines_init(struct lines *lines, size_t capacity, struct digester digester,
                struct worker *worker)
{
    lines->memory = memory_allocate(capacity);
    lines->capacity = capacity;
    lookahead_init(&lines->lookahead, digester, worker);
}

void lines_open(struct lines *lines, const char *path, int substitute)
{
    if (lines->descriptor != STDIN_FILENO)
        close(lines->descriptor);
    const bool is_stdin = strcmp(path, "-") == 0;
    lines->splitter = splitter_of((struct text){lines->memory, 0}, false);
    lines->source = is_stdin ? "<stdin>" : path;
    lines->descriptor = substitute >= 0 ? substitute
                        : is_stdin      ? STDIN_FILENO
                                        : open(path, O_RDONLY | O_CLOEXEC);
    lines->in_long_line = false;
    lines->line_count = 0;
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
    return (size_t)(text_end(lines->splitter.unread) - lines->memory);
}

static void read_more(struct lines *lines)
{
    const size_t held = bytes_held(lines);
    const size_t room = MIN(lines->capacity - held, LOOKAHEAD_SIZE);
    if (held >= LOOKAHEAD_SIZE && held + room / 2 > lines->populated) {
        pool_populate(lines->lookahead.worker, lines->memory + held, room);
        lines->populated = held + room;
    }
    const ssize_t size = read(lines->descriptor, lines->memory + held, room);
    if (size >= 0) {
        lines->splitter.unread.size += (size_t)size;
        lines->splitter.has_ended = size == 0;
        lines->read_count++;
    } else if (errno == EAGAIN) {
        wait_for_input(lines, -1);
    } else if (errno != EINTR) {
        fatal("%s: %s", lines->source, strerror(errno));
    }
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
    if (lines->splitter.has_ended || lines->is_frozen || bytes_held(lines) == lines->capacity)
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
    memmove(lines->memory, lines->splitter.unread.data, lines->splitter.unread.size);
    lines->splitter.next_return = lines->splitter.unread.data = lines->memory;
    lines->deadline = 0;
    if (lines->line_count && lines->splitter.unread.size == 0 && !lines->splitter.has_ended)
        await_caller(lines);
    while (!lines->splitter.has_ended &&
           !splitter_find(&lines->splitter, &(struct text){}, &(struct text){})) {
        if (!await_input(lines, deadline))
            return;
        read_more(lines);
    }
    if (lines->line_count == 0 && (text_starts_with(lines->splitter.unread, TEXT("\xff\xfe")) ||
                                   text_starts_with(lines->splitter.unread, TEXT("\xfe\xff"))))
        fatal("%s: is in UTF-16; convert it with iconv -f UTF-16 -t UTF-8", lines->source);
}

const char *lines_refuse_binary(struct lines *lines)
{
    static const char *const kinds[][2] = {
        {"\x1f\x8b", "compressed; pipe it through zcat"},
        {"\x28\xb5\x2f\xfd", "compressed; pipe it through zstdcat"},
        {"\3757zXZ", "compressed; pipe it through xzcat"},
        {"BZh91AY", "compressed; pipe it through bzcat"},
        {"\x04\x22\x4d\x18", "compressed; pipe it through lz4cat"},
        {"PK\3\4", "compressed; pipe it through unzip -p"},
        {"\177ELF", "a binary or a core dump, and no text; see -e, or --core with --backtrace"},
        {"LPKSHHRH", "a journal; pipe it through journalctl --file"},
        {"PERFILE2", "a recording; give its file to --perf, or pipe it through perf script"},
    };
    if (lines->line_count)
        return nullptr;
    struct text start = lines->splitter.unread;
    for (size_t i = 0; i < countof(kinds); i++) {
        if (text_starts_with(start, text_of(kinds[i][0]))) {
            lines->splitter = splitter_of((struct text){lines->memory, 0}, true);
            return kinds[i][1];
        }
    }
    /* A log that was cut short while it was open starts with zeros. */
    while (text_take(&start, TEXT("\0"))) {
    }
    return text_find(text_take_field(&start, '\n'), TEXT("\0")) ? "binary, and no text" : nullptr;
}

static bool find_line(struct lines *lines, struct line *line)
{
    struct splitter *splitter = &lines->splitter;
    const struct digested_line *known = lookahead_next(&lines->lookahead, splitter->unread);
    line->digest = known && known->has_digest ? &known->digest : nullptr;
    if (!known)
        return splitter_find(splitter, &line->text, &line->raw);
    line->raw = (struct text){splitter->unread.data, known->raw_size};
    line->text = (struct text){splitter->unread.data, known->text_size};
    return true;
}

bool lines_next(struct lines *lines, struct line *line)
{
    while (!find_line(lines, line))
        if (!top_up(lines))
            return false;
    splitter_skip(&lines->splitter, line->raw.size);
    const bool is_cut = line->raw.size == line->text.size && lines->splitter.unread.size;
    line->kind = lines->in_long_line ? LINE_CONTINUATION : is_cut ? LINE_TOO_LONG : LINE_WHOLE;
    line->source = lines->source;
    line->number = lines->line_count += !lines->in_long_line;
    lines->in_long_line = is_cut;
    /* It may be on any line, since files get joined. */
    line->text = without_byte_order_mark(line->text);
    return true;
}

void lines_pass(struct lines *lines, size_t count, const char *end)
{
    lines->lookahead.next += count;
    lines->line_count += count;
    splitter_skip(&lines->splitter, (size_t)(end - lines->splitter.unread.data));
}

void lines_end_batch(struct lines *lines)
{
    lookahead_stop(&lines->lookahead);
}
