#include "dwarf/names.h"

#include "dwarf/line_program.h"
#include "dwarf/qualify.h"
#include "dwarf/reference.h"

enum { SHARD_COUNT = 32, LANGUAGE_C17 = 0x2c, LANGUAGE_C23 = 0x3e };

struct name_pool {
    struct {
        alignas(CACHE_LINE) struct shared_table names;
    } shards[SHARD_COUNT];
};

struct name_pool *name_pool_create(struct arena *arena)
{
    char *room = arena_allocate(arena, sizeof(struct name_pool) + CACHE_LINE);
    struct name_pool *pool = (struct name_pool *)(room + -(uintptr_t)room % CACHE_LINE);
    for (size_t i = 0; i < SHARD_COUNT; i++)
        pool->shards[i].names = (struct shared_table)SHARED_TABLE_INITIALIZER;
    return pool;
}

static struct name *name_create(const char *text, const struct job *job)
{
    return text ? ARENA_NEW(job->answers, struct name, .text = text) : nullptr;
}

/* Null if it cannot be. Whether it can has to be known while the DIEs are still there. */
static const char *demangled(const struct unit_file *file, const char *text, const struct job *job)
{
    if (job->wording.demangling == DEMANGLE_NONE || !file_await_string(file, text))
        return nullptr;
    ARENA_SCOPE(&job->worker->scratch);
    struct buffer out = {.arena = &job->worker->scratch};
    VECTOR_RESERVE(out.arena, &out, (size_t)KIB);
    return demangle(&out, text, job->wording.demangling)
               ? arena_text(job->answers, buffer_text(&out)).data
               : nullptr;
}

/* By address, not by content: linkers merge equal strings, and they may not be inflated yet. */
static struct name *intern(const struct unit_file *file, const char *text, const struct job *job)
{
    const uintptr_t key = (uintptr_t)text;
    struct shared_table *names = &job->names->shards[key / 8 % SHARD_COUNT].names;
    return shared_table_find(names, key)
               ?: shared_table_intern(names, key,
                                      ARENA_NEW(job->answers, struct name, text,
                                                .readable = demangled(file, text, job)),
                                      job->answers);
}

/* The first of each attribute along the chain. */
struct description {
    const char *linkage_name, *plain_name;
    struct place declaration;
};

/* Unless WHOLE, it leaves out the declaration, and stops at the first linkage name. */
static bool describe(struct description *found, struct die_ref die, bool whole,
                     const struct job *job)
{
    *found = (struct description){};
    bool sound = true;
    struct origin_chain chain = origin_chain_start(die);
    for (struct attribute attribute; sound && origin_chain_next(&chain, &attribute, job->worker);) {
        struct unit *unit = chain.at.unit;
        const struct value value = attribute.value;
        switch (attribute.name) {
        case DW_AT_linkage_name:
        case DW_AT_MIPS_linkage_name:
            if (!found->linkage_name)
                sound = unit_string(unit, value, &found->linkage_name, job->answers);
            chain.stops_here = found->linkage_name && !whole;
            break;
        case DW_AT_name:
            if (!found->plain_name)
                sound = unit_string(unit, value, &found->plain_name, job->answers);
            break;
        case DW_AT_decl_file:
            if (whole && !found->declaration.file)
                sound =
                    line_program_file(unit, value.number, &found->declaration.file, job->worker);
            break;
        case DW_AT_decl_line:
            if (whole && !found->declaration.line)
                found->declaration.line = (uint32_t)value.number;
            break;
        default:
            break;
        }
    }
    return sound && !chain.is_damaged;
}

/* Whether a function's plain name differs from its symbol's. */
static bool is_mangled_language(uint16_t language)
{
    switch (language) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case LANGUAGE_C17:
    case LANGUAGE_C23:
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

static bool needs_qualifying(const struct function *function, const struct unit_file *file,
                             const struct job *job)
{
    const struct name *name = function->name;
    if (!function->has_linkage_name)
        return name && function->is_mangled_language && job->wording.qualifies_plain_names;
    return job->wording.demangling != DEMANGLE_NONE && !name->readable &&
           name_looks_mangled(file_await_string(file, name->text) ?: "");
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
    if (!describe(&found, die, whole, job))
        return nullptr;
    struct function *function =
        ARENA_NEW(job->answers, struct function,
                  .name = found.linkage_name ? intern(cache->unit->file, found.linkage_name, job)
                                             : name_create(found.plain_name, job),
                  .has_linkage_name = found.linkage_name != nullptr,
                  .is_mangled_language = is_mangled_language(cache->unit->language),
                  .plain_name = whole ? name_create(found.plain_name, job) : nullptr,
                  .declaration = found.declaration);
    /* In a name of its own: another unit may describe the same function in other words. */
    const char *qualified = needs_qualifying(function, cache->unit->file, job)
                                ? qualify(die, &cache->outlines, job)
                                : nullptr;
    function->is_qualified = qualified != nullptr;
    if (qualified)
        function->name =
            ARENA_NEW(job->answers, struct name, function->name->text, .readable = qualified);
    return table_add(&cache->functions, key, function, job->memory);
}

struct function_names function_names_of(struct die_ref die, const struct job *job)
{
    struct description found;
    describe(&found, die, false, job);
    return (struct function_names){file_await_string(die.unit->file, found.linkage_name),
                                   file_await_string(die.unit->file, found.plain_name)};
}

struct place declaration_of(struct die_ref die, const struct job *job)
{
    struct description found;
    describe(&found, die, true, job);
    return found.declaration;
}
