/* Numbers for distinct keys, counted from 0 in the order in which they first come. A key is text,
 * or the bytes of a record without padding. Zeroed, an interner has none. */
#pragma once

#include "base/table.h"

struct interner {
    VECTOR(struct text) keys; /* Each is aligned as a record would be, and has a NUL after it. */
    struct table by_key;
};

/* The number of KEY, which it copies to ARENA if it is new. */
uint32_t intern(struct interner *interner, struct text key, struct arena *arena);

#define INTERN_RECORD(interner, arena, type, ...)                                                  \
    intern(interner, (struct text){(const char *)&(type){__VA_ARGS__}, sizeof(type)}, arena)

static inline const void *interned(const struct interner *interner, size_t number)
{
    return interner->keys.items[number].data;
}
