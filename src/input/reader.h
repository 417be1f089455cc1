/* Lines of input, a batch at a time.
 *
 * A batch is whatever has arrived: the reader blocks only while it has no whole
 * line. So a program may send one address and wait, and a fast pipe still makes
 * large batches. Memory is bounded however long the input, or any line of it, is. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

enum { MAX_LINE_SIZE = MIB };

enum line_kind {
    LINE_WHOLE,
    LINE_TOO_LONG,     /* The first piece of a line that is longer than the limit, */
    LINE_CONTINUATION, /* and any later piece. */
};

/* Its text lasts until the next reader_fill. */
struct line {
    struct text raw;  /* Every byte. */
    struct text text; /* Without its ending, or a byte order mark. */
    enum line_kind kind;
    const char *source;
    uint64_t number;
};

/* LF, CRLF or CR; empty if the input ended first. */
static inline struct text line_ending(const struct line *line)
{
    return text_between(text_end(line->text), text_end(line->raw));
}

struct reader {
    char *memory;
    size_t capacity;
    struct text unread;
    const char *next_return; /* No carriage return comes before this. */

    const char *source;
    int descriptor;
    bool has_ended, in_long_line;
    uint64_t line_count;
    double deadline; /* For waiting on a bulk writer; zero until it has been waited for. */
    int64_t spin_credit;
};

/* Makes room for batches of up to CAPACITY bytes, which must be more than a line. */
void reader_init(struct reader *reader, size_t capacity);

/* Starts on the file at PATH, or standard input for "-". Exits on failure. */
void reader_open(struct reader *reader, const char *path);

/* Starts a batch: waits for its first line, or the end of the file. */
void reader_fill(struct reader *reader);

/* Takes the next line of the batch, if one has arrived. */
bool reader_next(struct reader *reader, struct line *line);

static inline bool reader_is_done(const struct reader *reader)
{
    return reader->has_ended && reader->unread.size == 0;
}
