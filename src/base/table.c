#include "base/table.h"

struct table_entry {
    uint64_t key;
    void *value;
};

enum { FIRST_BITS = 4 };

static size_t table_size(const struct table *table)
{
    return table->entries ? (size_t)1 << table->bits : 0;
}

/* Where the search for KEY starts. It goes on through the entries that follow, to an empty one. */
static size_t home_of(const struct table *table, uint64_t key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return key * golden_ratio >> (64 - table->bits);
}

static size_t wrap(const struct table *table, size_t position)
{
    return position & (((size_t)1 << table->bits) - 1);
}

static inline void *find(const struct table *table, uint64_t key, const struct text *text)
{
    if (!table->entries)
        return nullptr;
    for (size_t at = home_of(table, key);; at = wrap(table, at + 1)) {
        const struct table_entry entry = table->entries[at];
        if (!entry.value ||
            (entry.key == key && (!text || text_equals(*text, *(struct text *)entry.value))))
            return entry.value;
    }
}

void *table_find(const struct table *table, uint64_t key)
{
    return find(table, key, nullptr);
}

void *table_find_text(const struct table *table, uint64_t hash, struct text text)
{
    return find(table, hash, &text);
}

/* Where VALUE is under KEY; or for null, where the next one goes. */
static size_t position_of(const struct table *table, uint64_t key, const void *value)
{
    size_t at = home_of(table, key);
    while (table->entries[at].value != value)
        at = wrap(table, at + 1);
    return at;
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
            table->entries[position_of(table, old.entries[i].key, nullptr)] = old.entries[i];
}

void *table_add(struct table *table, uint64_t key, void *value, struct arena *arena)
{
    table_reserve(table, ++table->count, arena);
    table->entries[position_of(table, key, nullptr)] = (struct table_entry){key, value};
    return value;
}

void table_remove(struct table *table, uint64_t key, const void *value)
{
    /* A later entry moves into the gap if its search passes there. */
    size_t gap = position_of(table, key, value);
    for (size_t at = wrap(table, gap + 1); table->entries[at].value; at = wrap(table, at + 1)) {
        if (wrap(table, at - home_of(table, table->entries[at].key)) >= wrap(table, at - gap)) {
            table->entries[gap] = table->entries[at];
            gap = at;
        }
    }
    table->entries[gap].value = nullptr;
    table->count--;
}

void *shared_table_find(struct shared_table *shared, uint64_t key)
{
    LOCK_SCOPE(&shared->lock);
    return table_find(&shared->table, key);
}

void *shared_table_intern(struct shared_table *shared, uint64_t key, void *value,
                          struct arena *arena)
{
    LOCK_SCOPE(&shared->lock);
    return table_find(&shared->table, key) ?: table_add(&shared->table, key, value, arena);
}
