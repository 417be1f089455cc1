/* A hash table from 64-bit keys to pointers, kept in an arena. Zeroed, it is empty. */
#pragma once

#include "base/arena.h"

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
