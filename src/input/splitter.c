#include "input/splitter.h"

#include <sys/param.h>

bool splitter_find(struct splitter *splitter, struct text *text, struct text *raw)
{
    const char *start = splitter->unread.data;
    const char *limit = text_end(splitter->unread);
    if (splitter->next_return < start ||
        (splitter->next_return < limit && *splitter->next_return != '\r')) {
        const char *unseen = MAX(start, splitter->next_return);
        splitter->next_return = memchr(unseen, '\r', (size_t)(limit - unseen)) ?: limit;
    }
    const char *from = start + splitter->searched;
    const char *end =
        memchr(from, '\n', (size_t)(splitter->next_return - from)) ?: splitter->next_return;
    *text = text_between(start, end);
    splitter->searched = text->size;
    if (text->size > MAX_LINE_SIZE) {
        *raw = *text = (struct text){start, MAX_LINE_SIZE};
        return true;
    }

    /* Converting a file twice leaves CR CR LF. */
    const char *after = end;
    while (after < limit && *after == '\r' && after < end + 2)
        after++;
    if (after == limit && !splitter->has_ended)
        return false;
    *raw = text_between(start, after < limit && *after == '\n' ? after + 1 : MIN(end + 1, limit));
    return raw->size > 0;
}
