#include "base/shared_arena.h"

struct shared_arena shared_arena_create(const struct pool *pool)
{
    const uint32_t count = pool_size(pool);
    return (struct shared_arena){memory_zeros(count * sizeof(struct arena *)), count};
}

struct arena *shared_arena_start(const struct shared_arena *shared, const struct worker *worker)
{
    /* It lives in its own first chunk, away from the cache lines of other threads. */
    struct arena first = {};
    struct arena *arena = ARENA_ARRAY(&first, struct arena, 1);
    *arena = first;
    return shared->arenas[worker->number] = arena;
}

void shared_arena_destroy(struct shared_arena *shared)
{
    for (uint32_t i = 0; i < shared->count; i++) {
        struct arena last = shared->arenas[i] ? *shared->arenas[i] : (struct arena){};
        arena_destroy(&last);
    }
    free(shared->arenas);
    *shared = (struct shared_arena){};
}

size_t shared_arena_size(const struct shared_arena *shared)
{
    size_t size = 0;
    for (uint32_t i = 0; i < shared->count; i++)
        size += shared->arenas[i] ? shared->arenas[i]->size : 0;
    return size;
}
