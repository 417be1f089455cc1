#include "base/arena.h"

#include <sys/param.h>

struct arena_chunk {
    struct arena_chunk *previous;
    size_t size;
};

enum { CHUNK_SIZE = MEMORY_IS_CHECKED ? 1 : 256 * KIB };

void arena_grow(struct arena *arena, size_t size)
{
    size = MAX(size + sizeof(struct arena_chunk), CHUNK_SIZE);
    struct arena_chunk *chunk = arena->spare;
    if (chunk && size == CHUNK_SIZE)
        arena->spare = NULL;
    else
        chunk = memory_allocate(size);
    *chunk = (struct arena_chunk){arena->chunk, size};
    arena->chunk = chunk;
    arena->next = (char *)(chunk + 1);
    arena->room = size - sizeof *chunk;
}

void arena_rewind(const struct arena_mark *mark)
{
    struct arena *arena = mark->arena;
    while (arena->chunk != mark->state.chunk) {
        struct arena_chunk *chunk = arena->chunk;
        arena->chunk = chunk->previous;
        if (chunk->size == CHUNK_SIZE && !arena->spare)
            arena->spare = chunk;
        else
            free(chunk);
    }
    arena->next = mark->state.next;
    arena->room = mark->state.room;
}

void arena_clear(struct arena *arena)
{
    arena_rewind(&(struct arena_mark){.arena = arena});
}

void arena_destroy(struct arena *arena)
{
    arena_clear(arena);
    free(arena->spare);
    arena->spare = NULL;
}

char *arena_string(struct arena *arena, const char *characters, size_t size)
{
    char *copy = arena_allocate(arena, size + 1);
    copy[size] = '\0';
    return size ? memcpy(copy, characters, size) : copy;
}

void *vector_grow(struct arena *arena, const void *items, size_t *capacity, size_t needed,
                  size_t item_size)
{
    const size_t old_size = *capacity * item_size;
    *capacity = MAX(needed, MAX(2 * *capacity, 16));
    void *grown = arena_allocate(arena, *capacity * item_size);
    return old_size ? memcpy(grown, items, old_size) : grown;
}
