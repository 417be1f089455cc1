/* Arenas, whose blocks are all freed together, and vectors that grow in them.
 * A zeroed arena or vector is empty. One thread uses an arena at a time. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

struct arena {
    struct arena_chunk *chunk; /* The newest; each links to the one before. */
    struct arena_chunk *spare; /* Spares a scope at the edge of a chunk a trip to malloc. */
    char *next;
    size_t room;
    size_t size; /* Of all its chunks. */
    size_t step; /* The size of the last ordinary one. */
};

void arena_grow(struct arena *arena, size_t size);
void arena_clear(struct arena *arena);
void arena_destroy(struct arena *arena);

/* SIZE uninitialised bytes, aligned for a pointer or a uint64_t. */
static inline void *arena_allocate(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (size >= arena->room)
        arena_grow(arena, size);
    void *block = arena->next;
    arena->next += size;
    arena->room -= size;
    return block;
}

static inline void *arena_copy(struct arena *arena, const void *source, size_t size)
{
    void *block = arena_allocate(arena, size);
    return size ? memcpy(block, source, size) : block;
}

/* A copy of TEXT, with a NUL after it. */
struct text arena_text(struct arena *arena, struct text text);

static inline const char *arena_string(struct arena *arena, const char *string)
{
    return arena_text(arena, text_of(string)).data;
}

#define ARENA_ARRAY(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (count)))
#define ARENA_ZEROS(arena, type, count)                                                            \
    ((type *)memset(ARENA_ARRAY(arena, type, count), 0, sizeof(type) * (count)))
#define ARENA_NEW(arena, type, ...) ((type *)arena_copy(arena, &(type){__VA_ARGS__}, sizeof(type)))

struct arena_mark {
    struct arena *arena;
    struct arena_chunk *chunk;
    char *next;
    size_t room;
};

static inline struct arena_mark arena_mark_of(struct arena *arena)
{
    return (struct arena_mark){arena, arena->chunk, arena->next, arena->room};
}

void arena_rewind(const struct arena_mark *mark);

/* What is allocated after this statement is freed at the end of the block. */
#define ARENA_SCOPE(scoped)                                                                        \
    const struct arena_mark arena_scope [[gnu::cleanup(arena_rewind), maybe_unused]] =             \
        arena_mark_of(scoped)

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Returns a copy of ITEMS with room for at least NEEDED, and updates *CAPACITY. */
void *vector_grow(struct arena *arena, const void *items, size_t *capacity, size_t needed,
                  size_t item_size);

#define VECTOR_RESERVE(arena, vector, more)                                                        \
    ((vector)->capacity - (vector)->count < (more)                                                 \
         ? (void)((vector)->items =                                                                \
                      vector_grow(arena, (vector)->items, &(vector)->capacity,                     \
                                  (vector)->count + (more), sizeof(typeof(*(vector)->items))))     \
         : (void)0)

/* The new item must not be computed from the vector itself. */
#define VECTOR_PUSH(arena, vector, ...)                                                            \
    (VECTOR_RESERVE(arena, vector, 1), (vector)->items[(vector)->count++] = (__VA_ARGS__))

/* A copy of the items, exactly as long as they are, in another arena. */
#define VECTOR_COPY(arena, vector)                                                                 \
    ((typeof((vector)->items))arena_copy(arena, (vector)->items,                                   \
                                         (vector)->count * sizeof(typeof(*(vector)->items))))
