#include "dwarf/file.h"

struct unit_file *file_create(struct sections *sections, struct file_owner *owner,
                              struct arena *arena)
{
    return ARENA_NEW(arena, struct unit_file, .sections = sections, .owner = owner,
                     .units_lock = PTHREAD_MUTEX_INITIALIZER, .abbrevs = SHARED_TABLE_INITIALIZER,
                     .line_programs = SHARED_TABLE_INITIALIZER,
                     .line_skimmers = SHARED_TABLE_INITIALIZER);
}

bool file_damaged(const struct unit_file *file, enum section_id section, uint64_t offset,
                  const char *problem)
{
    if (!atomic_flag_test_and_set(&file->owner->is_damage_claimed))
        file->owner->damage =
            (struct source_damage){problem, file->sections->path, section_name(section), offset};
    return false;
}

bool file_read_indexed(const struct unit_file *file, enum section_id section, uint64_t base,
                       uint64_t index, uint8_t size, uint64_t *entry)
{
    const uint64_t offset = index <= UINT32_MAX ? base + index * size : UINT64_MAX;
    struct cursor cursor = sections_read(file->sections, section, offset, size);
    *entry = cursor_unsigned(&cursor, size);
    return !cursor.failed || file_damaged(file, section, base, "index out of bounds");
}

const char *file_await_string(const struct unit_file *file, const char *string)
{
    for (; file && string; file = file->alternate)
        if (!sections_await_string(file->sections, string))
            return nullptr;
    return string;
}

bool file_has_arange_set(const struct unit_file *file, uint64_t offset)
{
    const size_t passed = COUNT_AT_MOST(file->arange_sets, file->arange_set_count, offset);
    return passed && file->arange_sets[passed - 1].key == offset;
}

const struct abbrev_table *file_abbrevs(struct unit_file *file, uint64_t offset,
                                        struct encoding encoding, struct worker *worker)
{
    const uint64_t key = offset << 12 | (uint64_t)encoding.version << 8 |
                         (uint64_t)encoding.offset_size << 4 | encoding.address_size;
    const struct abbrev_table *table = shared_table_find(&file->abbrevs, key);
    if (table)
        return table;
    struct arena *arena = file_arena(file, worker);
    table = abbrev_compile(sections_read_from(file->sections, SECTION_ABBREV, offset), encoding,
                           arena, &worker->scratch);
    if (table)
        return shared_table_intern(&file->abbrevs, key, (void *)table, arena);
    file_damaged(file, SECTION_ABBREV, offset, "bad abbreviation");
    return nullptr;
}
