#include "dwarf/names.h"

#include "dwarf/line_program.h"

enum { SHARD_COUNT = 32 };

struct name_pool {
    struct {
        pthread_mutex_t lock;
        struct table names;
    } shards[SHARD_COUNT];
};

struct name_pool *name_pool_create(struct arena *arena)
{
    struct name_pool *pool = ARENA_ZEROS(arena, struct name_pool, 1);
    for (size_t i = 0; i < SHARD_COUNT; i++)
        pthread_mutex_init(&pool->shards[i].lock, NULL);
    return pool;
}

static struct name *name_create(const char *text, const struct job *job)
{
    return text ? ARENA_NEW(&job->worker->lasting, struct name, .text = text) : NULL;
}

/* By address, not by content: linkers merge equal strings, and they may not be inflated yet. */
static struct name *intern(const char *text, const struct job *job)
{
    const uintptr_t key = (uintptr_t)text;
    const size_t shard = key / 8 % SHARD_COUNT;
    struct table *names = &job->names->shards[shard].names;
    LOCK_SCOPE(&job->names->shards[shard].lock);
    return table_find(names, key)
               ?: table_add(names, key, name_create(text, job), &job->worker->lasting);
}

/* The first of each attribute along the chain. */
struct description {
    const char *linkage_name, *plain_name;
    struct place declaration;
};

/* Reads one link, and finds the next. Unless WHOLE, it leaves out the declaration. */
static bool describe_link(struct description *found, struct die_ref *ref, bool whole,
                          struct worker *worker)
{
    struct unit *unit = ref->unit;
    struct value origin = {0}, specification = {0};
    bool sound = true;
    struct die die = die_at(*ref);
    for (struct attribute attribute; sound && die_next(&die, &attribute);) {
        const struct value value = attribute.value;
        switch (attribute.name) {
        case DW_AT_abstract_origin:
            origin = value;
            break;
        case DW_AT_specification:
            specification = value;
            break;
        case DW_AT_linkage_name:
        case DW_AT_MIPS_linkage_name:
            if (!found->linkage_name)
                sound = unit_string(unit, value, &found->linkage_name, &worker->lasting);
            break;
        case DW_AT_name:
            if (!found->plain_name)
                sound = unit_string(unit, value, &found->plain_name, &worker->lasting);
            break;
        case DW_AT_decl_file:
            if (whole && !found->declaration.file)
                sound = line_program_file(unit, value.number, &found->declaration.file, worker);
            break;
        case DW_AT_decl_line:
            if (whole && !found->declaration.line)
                found->declaration.line = (uint32_t)value.number;
            break;
        default:
            break;
        }
    }
    if (die_failed(&die))
        return unit_damaged(unit, ref->offset, "bad DIE");
    if (found->linkage_name && !whole)
        origin = specification = (struct value){0};
    return sound && die_follow(unit, origin.form ? origin : specification, ref, worker);
}

static bool describe(struct description *found, struct die_ref ref, bool whole,
                     struct worker *worker)
{
    *found = (struct description){0};
    for (uint32_t links = 0; ref.unit; links++) {
        if (links > DIE_MAX_LINKS)
            return unit_damaged(ref.unit, ref.offset, "cycle of references");
        if (!describe_link(found, &ref, whole, worker))
            return false;
    }
    return true;
}

/* Whether a function's plain name differs from its symbol's. */
static bool is_mangled_language(uint16_t language)
{
    switch (language) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case DW_LANG_Ada83:
    case DW_LANG_Ada95:
    case DW_LANG_Fortran77:
    case DW_LANG_Go:
    case DW_LANG_Mips_Assembler:
        return false;
    default:
        return true;
    }
}

const struct function *function_cache_get(struct function_cache *cache, struct die_ref die,
                                          const struct job *job)
{
    static const struct function nameless;
    if (!die.unit)
        return &nameless;
    const uint64_t key = die.offset << 1 | (die.unit->file != cache->unit->file);
    const struct function *known = table_find(&cache->functions, key);
    if (known)
        return known;

    const bool whole = job->detail >= DETAIL_DECLARATIONS;
    struct description found;
    if (!describe(&found, die, whole, job->worker))
        return NULL;
    struct function *function =
        ARENA_NEW(&job->worker->lasting, struct function,
                  .name = found.linkage_name ? intern(found.linkage_name, job)
                                             : name_create(found.plain_name, job),
                  .has_linkage_name = found.linkage_name != NULL,
                  .is_mangled_language = is_mangled_language(cache->unit->language),
                  .plain_name = whole ? name_create(found.plain_name, job) : NULL,
                  .declaration = found.declaration);
    return table_add(&cache->functions, key, function, job->memory);
}

struct place function_declaration(struct die_ref die, const struct job *job)
{
    struct description found;
    describe(&found, die, true, job->worker);
    return found.declaration;
}
