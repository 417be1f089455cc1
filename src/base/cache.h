/* Records by text, of which the least recently used are forgotten. Whatever the input can
 * make more of without end is kept in one of these. For one thread at a time. */
#pragma once

#include "base/table.h"

#include <sys/queue.h>

struct cache {
    struct table table;
    struct arena table_memory;
    TAILQ_HEAD(, cache_entry) by_age; /* The oldest first. */
    size_t record_size;
    size_t weight, limit;
    void (*forget)(void *record);
};

/* It keeps LIMIT records; one with a long key counts as several, but the newest always stays.
 * FORGET, unless it is null, releases what a record holds. The cache must not move. */
void cache_init(struct cache *cache, size_t record_size, size_t limit, void (*forget)(void *));
void cache_clear(struct cache *cache);
void cache_destroy(struct cache *cache);

/* The record for KEY, which becomes the newest; or null. */
void *cache_find(struct cache *cache, struct text key);

/* The same, but if there is none, adds one that is zeroed. */
void *cache_get(struct cache *cache, struct text key);

void cache_remove(struct cache *cache, void *record);

/* The cache's own copy, which ends in a NUL. */
struct text cache_key(const void *record);

/* Each returns null if there is none. */
void *cache_oldest(const struct cache *cache);
void *cache_newer(const void *record);
