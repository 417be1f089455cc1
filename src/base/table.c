#include "base/table.h"

#include "base/pool.h"

struct table_entry {
    uint64_t key;
    void *value;
};

enum { FIRST_BITS = 5 };

static size_t table_size(const struct table *table)
{
    return table->entries ? (size_t)1 << table->bits : 0;
}

/* The entry that holds KEY, or the empty one where it belongs. */
static struct table_entry *probe(const struct table *table, uint64_t key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const size_t mask = ((size_t)1 << table->bits) - 1;
    size_t at = key * golden_ratio >> (64 - table->bits);
    while (table->entries[at].value && table->entries[at].key != key)
        at = (at + 1) & mask;
    return &table->entries[at];
}

void *table_find(const struct table *table, uint64_t key)
{
    return table->entries ? probe(table, key)->value : NULL;
}

void table_reserve(struct table *table, size_t count, struct arena *arena)
{
    if (2 * count <= table_size(table))
        return;
    const struct table old = *table;
    table->bits = FIRST_BITS;
    while ((size_t)1 << table->bits < 2 * count)
        table->bits++;
    table->entries = ARENA_ZEROS(arena, struct table_entry, (size_t)1 << table->bits);
    for (size_t i = 0; i < table_size(&old); i++)
        if (old.entries[i].value)
            *probe(table, old.entries[i].key) = old.entries[i];
}

void *table_add(struct table *table, uint64_t key, void *value, struct arena *arena)
{
    table_reserve(table, ++table->count, arena);
    *probe(table, key) = (struct table_entry){key, value};
    return value;
}

void *table_share(struct shared_table *shared, uint64_t key, void *value, struct arena *arena)
{
    LOCK_SCOPE(&shared->lock);
    void *known = table_find(&shared->table, key);
    return known || !value ? known : table_add(&shared->table, key, value, arena);
}
