#include "input/lookahead.h"

#include "input/splitter.h"

#include <sys/param.h>

enum {
    CHUNK_SIZE = LOOKAHEAD_SIZE / LOOKAHEAD_CHUNKS,
    FEW_CHUNKS = 4,
    /* More would only be waiting for the thread that takes the lines. */
    MAX_HELPERS = 7,
};

void lookahead_init(struct lookahead *lookahead, struct digester digester, struct worker *worker)
{
    *lookahead = (struct lookahead){digester, worker, .lock = PTHREAD_MUTEX_INITIALIZER,
                                    .digested = PTHREAD_COND_INITIALIZER};
    if (pool_size(worker->pool) == 1)
        lookahead->digester.digest = nullptr;
}

/* Returns false if all are claimed. */
static bool digest_chunk(struct lookahead *lookahead, struct worker *worker)
{
    const size_t index = lookahead->chunks_claimed++;
    if (index >= lookahead->chunk_count)
        return false;
    const struct digester digester = lookahead->digester;
    struct lookahead_chunk *chunk = &lookahead->chunks[index];
    /* A copy, so that threads do not share the cache line of its count. */
    typeof(chunk->lines) lines = chunk->lines;
    lines.count = 0;
    VECTOR_RESERVE(&chunk->arena, &lines, CHUNK_SIZE / 8);
    struct splitter splitter = splitter_of(chunk->text, true);
    for (struct text text, raw; splitter_find(&splitter, &text, &raw);
         splitter_skip(&splitter, raw.size)) {
        union digest digest = {};
        const bool has_digest = without_byte_order_mark(text).size == text.size &&
                                digester.digest(digester.context, text, &digest, worker);
        VECTOR_PUSH(
            &chunk->arena, &lines,
            (struct digested_line){(uint32_t)raw.size, text.size & INT32_MAX, has_digest, digest});
    }
    chunk->lines = lines;
    LOCK_SCOPE(&lookahead->lock);
    chunk->is_ready = true;
    pthread_cond_signal(&lookahead->digested);
    return true;
}

static void digest_chunks(void *lookahead, struct worker *worker)
{
    while (digest_chunk(lookahead, worker)) {
    }
}

/* Each chunk ends with a line feed. One that would have none ends them all. */
static void start(struct lookahead *lookahead, struct text unread)
{
    size_t count = 0;
    for (const char *end; count < LOOKAHEAD_CHUNKS && unread.size > 0 &&
                          (end = memrchr(unread.data, '\n', MIN(unread.size, CHUNK_SIZE)));) {
        struct lookahead_chunk *chunk = &lookahead->chunks[count++];
        chunk->text = text_between(unread.data, end + 1);
        chunk->is_ready = false;
        unread = text_after(unread, chunk->text.size);
    }
    lookahead->chunk_count = count;
    lookahead->chunks_claimed = lookahead->chunks_taken = 0;
    lookahead->offer =
        (struct offer){digest_chunks, lookahead, .vacancies = MIN(count / FEW_CHUNKS, MAX_HELPERS)};
    if (count)
        pool_offer(lookahead->worker, &lookahead->offer);
    lookahead->tried_at = count ? 0 : (uintptr_t)unread.data;
}

bool lookahead_advance(struct lookahead *lookahead, struct text unread)
{
    if (lookahead->chunks_taken == lookahead->chunk_count) {
        lookahead_stop(lookahead);
        if (lookahead->digester.digest && unread.size >= (size_t)FEW_CHUNKS * CHUNK_SIZE &&
            (uintptr_t)unread.data - lookahead->tried_at >= CHUNK_SIZE)
            start(lookahead, unread);
        if (lookahead->chunk_count == 0)
            return false;
    }
    const struct lookahead_chunk *chunk = &lookahead->chunks[lookahead->chunks_taken++];
    while (!chunk->is_ready && digest_chunk(lookahead, lookahead->worker)) {
    }
    LOCK_SCOPE(&lookahead->lock);
    while (!chunk->is_ready)
        pthread_cond_wait(&lookahead->digested, &lookahead->lock);
    lookahead->next = chunk->lines.items;
    lookahead->end = lookahead->next + chunk->lines.count;
    return true;
}

void lookahead_stop(struct lookahead *lookahead)
{
    if (lookahead->chunk_count == 0)
        return;
    lookahead->chunks_claimed = lookahead->chunk_count;
    pool_withdraw(lookahead->worker, &lookahead->offer);
    lookahead->chunk_count = lookahead->chunks_taken = 0;
    lookahead->next = lookahead->end = nullptr;
}
