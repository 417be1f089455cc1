/* Splitting and parsing lines on other threads, ahead of the one that takes them in order.
 *
 * What a line means may depend on those before it, and on files, so one thread has to take them
 * all. But most of the work on a line depends on its text alone. A reader does that part in its
 * `digest` function. The text is cut into chunks, which idle threads digest; so does the one that
 * takes the lines, whenever the next is not ready. */
#pragma once

#include "base/pool.h"
#include "base/text.h"

#include <stdatomic.h>

/* What a reader has made of a line. */
union digest {
    uint64_t number;
    void *record;
};

struct digester {
    /* Returns whether it has set *DIGEST, which lasts as long as the batch. It may be called for
     * lines that the batch never takes. Null if the reader has no use for it. */
    bool (*digest)(void *context, struct text line, union digest *digest, struct worker *worker);
    void *context;
};

struct digested_line {
    uint32_t raw_size;
    uint32_t text_size : 31;
    bool has_digest : 1;
    union digest digest;
};

enum { LOOKAHEAD_SIZE = MIB, LOOKAHEAD_CHUNKS = 32 };

struct lookahead {
    struct digester digester;
    struct worker *worker;
    const struct digested_line *next, *end; /* In the chunk in hand. */
    uintptr_t tried_at;                     /* Where there was no chunk to be had. */

    /* While it is under way. */
    size_t chunk_count, chunks_taken;
    struct offer offer;
    atomic_size_t chunks_claimed;
    pthread_mutex_t lock;
    pthread_cond_t digested;
    struct lookahead_chunk {
        struct text text;
        VECTOR(struct digested_line) lines;
        struct arena arena;
        atomic_bool is_ready;
    } chunks[LOOKAHEAD_CHUNKS];
};

void lookahead_init(struct lookahead *lookahead, struct digester digester, struct worker *worker);

/* Moves on to the next chunk. After the last, it starts afresh on the whole lines at the front of
 * UNREAD, if they are enough to be worth it. Returns whether there is now a line. */
bool lookahead_advance(struct lookahead *lookahead, struct text unread);

/* The first line of UNREAD, which follows the one before; or null, and the caller must find it. */
static inline const struct digested_line *lookahead_next(struct lookahead *lookahead,
                                                         struct text unread)
{
    return lookahead->next < lookahead->end || lookahead_advance(lookahead, unread)
               ? lookahead->next++
               : nullptr;
}

/* Forgets the lines that have not been taken. No thread reads their text afterwards. */
void lookahead_stop(struct lookahead *lookahead);
