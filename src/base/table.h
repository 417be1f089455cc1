/* A hash table from 64-bit keys to pointers, kept in an arena. Zeroed, it is empty.
 * Where the key is a hash and proves to be taken, callers go on to the next number. */
#pragma once

#include "base/arena.h"

#include <pthread.h>

struct table {
    struct table_entry *entries;
    uint32_t bits; /* There are 1 << bits entries. */
    size_t count;
};

/* The value of KEY, or NULL. */
void *table_find(const struct table *table, uint64_t key);

/* Adds KEY, which must be absent, with a VALUE that is not NULL. Returns VALUE. */
void *table_add(struct table *table, uint64_t key, void *value, struct arena *arena);

/* Makes room for COUNT keys in all, to spare growing step by step. */
void table_reserve(struct table *table, size_t count, struct arena *arena);

/* A table for several threads. */
struct shared_table {
    pthread_mutex_t lock;
    struct table table;
};

#define SHARED_TABLE_INITIALIZER                                                                   \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

/* The value of KEY. If it has none, VALUE becomes that, unless it is NULL. */
void *table_share(struct shared_table *shared, uint64_t key, void *value, struct arena *arena);
