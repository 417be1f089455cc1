/* Memory with one owner, from which any thread may allocate without a lock: it is an arena for
 * each worker. Any thread may read all of it. */
#pragma once

#include "base/pool.h"

struct shared_arena {
    struct arena **arenas; /* By worker; null until that one needs it. */
    uint32_t count;
};

struct shared_arena shared_arena_create(const struct pool *pool);

/* These two are for when no other thread is using it. */
void shared_arena_destroy(struct shared_arena *shared);
size_t shared_arena_size(const struct shared_arena *shared);

struct arena *shared_arena_start(const struct shared_arena *shared, const struct worker *worker);

/* The part that is WORKER's. */
static inline struct arena *shared_arena_part(const struct shared_arena *shared,
                                              const struct worker *worker)
{
    return shared->arenas[worker->number] ?: shared_arena_start(shared, worker);
}
