#include "base/interner.h"

struct entry {
    struct text key;
    uint32_t number;
};

uint32_t intern(struct interner *interner, struct text key, struct arena *arena)
{
    const uint64_t hash = text_hash(key);
    const struct entry *known = table_find_text(&interner->by_key, hash, key);
    if (known)
        return known->number;
    struct entry *entry = ARENA_NEW(arena, struct entry, .number = (uint32_t)interner->keys.count);
    entry->key = arena_text(arena, key);
    VECTOR_PUSH(arena, &interner->keys, entry->key);
    table_add(&interner->by_key, hash, entry, arena);
    return entry->number;
}
