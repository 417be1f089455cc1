/* Where lines end: at LF, CRLF or CR, or at the limit on their length. */
#pragma once

#include "base/text.h"

enum { MAX_LINE_SIZE = MIB };

struct splitter {
    struct text unread;
    const char *next_return; /* No carriage return comes before this, */
    size_t searched;         /* and no line ends in so many bytes of what is unread. */
    bool has_ended;          /* No more is to come after that. */
};

static inline struct splitter splitter_of(struct text text, bool has_ended)
{
    return (struct splitter){text, text.data, 0, has_ended};
}

/* Finds the first line of what is unread: its TEXT, and RAW, which has its ending too. Returns
 * false if it has not all arrived. */
bool splitter_find(struct splitter *splitter, struct text *text, struct text *raw);

static inline void splitter_skip(struct splitter *splitter, size_t size)
{
    splitter->unread = text_after(splitter->unread, size);
    splitter->searched = 0;
}
