/* A hash table of pointers, kept in an arena. Zeroed, it is empty.
 *
 * A table is keyed either by numbers or by text. In the second kind, each value is a record
 * that starts with its `struct text`, which every lookup compares: a hash is never the key. */
#pragma once

#include "base/arena.h"
#include "base/lock.h"
#include "base/text.h"

struct table {
    struct table_entry *entries;
    uint32_t bits; /* There are 1 << bits entries. */
    size_t count;
};

/* The value of the number KEY, or null. */
void *table_find(const struct table *table, uint64_t key);

/* The record with this TEXT that was added under HASH, or null. */
void *table_find_text(const struct table *table, uint64_t hash, struct text text);

/* Adds a VALUE that is not null under a number, or under the hash of its text. Returns VALUE. */
void *table_add(struct table *table, uint64_t key, void *value, struct arena *arena);

/* Undoes table_add, which must have been called. */
void table_remove(struct table *table, uint64_t key, const void *value);

/* Makes room for COUNT values in all, to spare growing step by step. */
void table_reserve(struct table *table, size_t count, struct arena *arena);

/* A table of numbers, for several threads. */
struct shared_table {
    pthread_mutex_t lock;
    struct table table;
};

#define SHARED_TABLE_INITIALIZER {.lock = PTHREAD_MUTEX_INITIALIZER}

void *shared_table_find(struct shared_table *shared, uint64_t key);

/* The value of KEY. If it has none, VALUE becomes that. */
void *shared_table_intern(struct shared_table *shared, uint64_t key, void *value,
                          struct arena *arena);
