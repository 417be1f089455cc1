#include "base/arena.h"

#include <sys/param.h>

struct arena_chunk {
    struct arena_chunk *previous;
    size_t size;
};

/* Chunks double in size, so that a small module takes little. */
enum {
    FIRST_CHUNK_SIZE = MEMORY_IS_CHECKED ? 0 : 4 * KIB,
    MAX_CHUNK_SIZE = MEMORY_IS_CHECKED ? 0 : 256 * KIB,
};

void arena_grow(struct arena *arena, size_t size)
{
    size += sizeof(struct arena_chunk);
    struct arena_chunk *chunk = arena->spare;
    if (chunk && size <= chunk->size) {
        arena->spare = nullptr;
    } else {
        arena->step = MIN(2 * arena->step ?: FIRST_CHUNK_SIZE, MAX_CHUNK_SIZE);
        size = MAX(size, arena->step);
        chunk = memory_allocate(size);
        chunk->size = size;
    }
    chunk->previous = arena->chunk;
    arena->chunk = chunk;
    arena->next = (char *)(chunk + 1);
    arena->room = chunk->size - sizeof *chunk;
    arena->size += chunk->size;
}

void arena_rewind(const struct arena_mark *mark)
{
    struct arena *arena = mark->arena;
    while (arena->chunk != mark->chunk) {
        struct arena_chunk *chunk = arena->chunk, *spare = arena->spare;
        arena->chunk = chunk->previous;
        arena->size -= chunk->size;
        const bool is_better =
            chunk->size <= MAX_CHUNK_SIZE && (!spare || chunk->size > spare->size);
        arena->spare = is_better ? chunk : spare;
        free(is_better ? spare : chunk);
    }
    arena->next = mark->next;
    arena->room = mark->room;
}

void arena_clear(struct arena *arena)
{
    arena_rewind(&(struct arena_mark){.arena = arena});
}

void arena_destroy(struct arena *arena)
{
    arena_clear(arena);
    free(arena->spare);
    arena->spare = nullptr;
}

struct text arena_text(struct arena *arena, struct text text)
{
    char *copy = arena_allocate(arena, text.size + 1);
    copy[text.size] = '\0';
    return (struct text){text.size ? memcpy(copy, text.data, text.size) : copy, text.size};
}

void *vector_grow(struct arena *arena, const void *items, size_t *capacity, size_t needed,
                  size_t item_size)
{
    const size_t old_size = *capacity * item_size;
    *capacity = MAX(needed, MAX(2 * *capacity, 16));
    void *grown = arena_allocate(arena, *capacity * item_size);
    return old_size ? memcpy(grown, items, old_size) : grown;
}
