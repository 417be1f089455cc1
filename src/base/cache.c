#include "base/cache.h"

enum { KEY_SIZE_PER_WEIGHT = 256 };

/* One block: this, the record, and the key. */
struct cache_entry {
    struct text key;
    uint64_t hash;
    TAILQ_ENTRY(cache_entry) link;
    uint64_t record[];
};

static struct cache_entry *entry_of(const void *record)
{
    return (struct cache_entry *)((char *)record - offsetof(struct cache_entry, record));
}

static void *record_of(struct cache_entry *entry)
{
    return entry ? entry->record : nullptr;
}

static size_t weight_of(struct text key)
{
    return 1 + key.size / KEY_SIZE_PER_WEIGHT;
}

void cache_init(struct cache *cache, size_t record_size, size_t limit, void (*forget)(void *))
{
    *cache = (struct cache){.record_size = record_size, .limit = limit, .forget = forget};
    TAILQ_INIT(&cache->by_age);
}

void cache_clear(struct cache *cache)
{
    while (cache->weight)
        cache_remove(cache, cache_oldest(cache));
}

void cache_destroy(struct cache *cache)
{
    cache_clear(cache);
    arena_destroy(&cache->table_memory);
}

void *cache_find(struct cache *cache, struct text key)
{
    struct cache_entry *entry = table_find_text(&cache->table, text_hash(key), key);
    if (entry && TAILQ_NEXT(entry, link)) {
        TAILQ_REMOVE(&cache->by_age, entry, link);
        TAILQ_INSERT_TAIL(&cache->by_age, entry, link);
    }
    return record_of(entry);
}

void *cache_get(struct cache *cache, struct text key)
{
    void *known = cache_find(cache, key);
    if (known)
        return known;
    struct cache_entry *entry = memory_zeros(sizeof *entry + cache->record_size + key.size + 1);
    char *copy = (char *)entry->record + cache->record_size;
    entry->key = (struct text){key.size ? memcpy(copy, key.data, key.size) : copy, key.size};
    entry->hash = text_hash(key);

    while (cache->weight && cache->weight + weight_of(key) > cache->limit)
        cache_remove(cache, cache_oldest(cache));
    cache->weight += weight_of(key);
    TAILQ_INSERT_TAIL(&cache->by_age, entry, link);
    return record_of(table_add(&cache->table, entry->hash, entry, &cache->table_memory));
}

void cache_remove(struct cache *cache, void *record)
{
    struct cache_entry *entry = entry_of(record);
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the entry lies before its record.
    TAILQ_REMOVE(&cache->by_age, entry, link);
    table_remove(&cache->table, entry->hash, entry);
    cache->weight -= weight_of(entry->key);
    if (cache->forget)
        cache->forget(record);
    free(entry);
}

struct text cache_key(const void *record)
{
    return entry_of(record)->key;
}

void *cache_oldest(const struct cache *cache)
{
    return record_of(TAILQ_FIRST(&cache->by_age));
}

void *cache_newer(const void *record)
{
    return record_of(TAILQ_NEXT(entry_of(record), link));
}
