/* Lines of input, a batch at a time.
 *
 * A batch is whatever has arrived: this blocks only while it has no whole
 * line. So a program may send one address and wait, and a fast pipe still makes
 * large batches. Memory is bounded however long the input, or any line of it, is. */
#pragma once

#include "input/lookahead.h"
#include "input/splitter.h"

enum line_kind {
    LINE_WHOLE,
    LINE_TOO_LONG,     /* The first piece of a line that is longer than the limit, */
    LINE_CONTINUATION, /* and any later piece. */
};

/* Its text lasts until the next lines_fill. */
struct line {
    struct text raw;  /* Every byte. */
    struct text text; /* Without its ending, or a byte order mark. */
    enum line_kind kind;
    const char *source;
    uint64_t number;
    const union digest *digest; /* Null unless the reader has had a look at it already. */
};

/* LF, CRLF or CR; empty if the input ended first. */
static inline struct text line_ending(const struct line *line)
{
    return text_between(text_end(line->text), text_end(line->raw));
}

struct lines {
    char *memory;
    size_t capacity, populated;
    struct splitter splitter;
    uint64_t read_count; /* It goes up whenever more text comes in. */

    const char *source;
    int descriptor;
    bool in_long_line;
    bool is_frozen; /* The batch is to have no more than has been read. */
    uint64_t line_count;
    double deadline; /* For waiting on a bulk writer; zero until it has been waited for. */
    int64_t spin_credit;
    struct lookahead lookahead;
};

/* Makes room for batches of up to CAPACITY bytes, which must be more than a line. LINES must not
 * move. */
void lines_init(struct lines *lines, size_t capacity, struct digester digester,
                struct worker *worker);

/* Starts on the file at PATH, or standard input for "-"; or in its place on a SUBSTITUTE, unless
 * that descriptor is -1. Exits on failure. */
void lines_open(struct lines *lines, const char *path, int substitute);

/* Starts a batch: waits for its first line, or the end of the file; or until the DEADLINE on
 * clock_seconds, which may be infinite, and then the batch has no lines. */
void lines_fill(struct lines *lines, double deadline);

/* Once a batch has been started: if the input is no text, what it is and what to do about that; and
 * if it is of a kind that we know, it is then at its end. Else null. */
const char *lines_refuse_binary(struct lines *lines);

/* Takes the next line of the batch, if one has arrived. */
bool lines_next(struct lines *lines, struct line *line);

/* Goes past COUNT of the lookahead's lines, which END there. */
void lines_pass(struct lines *lines, size_t count, const char *end);

void lines_end_batch(struct lines *lines);

static inline bool lines_is_done(const struct lines *lines)
{
    return lines->splitter.has_ended && lines->splitter.unread.size == 0;
}
