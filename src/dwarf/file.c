#include "dwarf/file.h"

#include "dwarf/unit.h"

enum { MAX_HEADER_SIZE = 40 };

struct dwarf_file *file_create(struct sections *sections, struct damage *damage,
                               struct arena *arena)
{
    return ARENA_NEW(arena, struct dwarf_file, .sections = sections, .damage = damage,
                     .units_lock = PTHREAD_MUTEX_INITIALIZER, .abbrevs = SHARED_TABLE_INITIALIZER,
                     .line_programs = SHARED_TABLE_INITIALIZER,
                     .line_skimmers = SHARED_TABLE_INITIALIZER);
}

bool file_damaged(const struct dwarf_file *file, enum section_id section, uint64_t offset,
                  const char *problem)
{
    struct damage *damage = file->damage;
    if (!atomic_flag_test_and_set(&damage->claimed)) {
        damage->problem = problem;
        damage->path = file->sections->path;
        damage->section = section;
        damage->offset = offset;
    }
    return false;
}

/* Returns whether there is a sound header at UNIT's offset. */
static bool read_header(struct unit *unit)
{
    struct sections *sections = unit->file->sections;
    struct cursor cursor = sections_read(sections, SECTION_INFO, unit->offset, MAX_HEADER_SIZE);
    const uint8_t *start = cursor.next;
    struct encoding *encoding = &unit->encoding;
    const uint64_t length = initial_length_read(&cursor, encoding);
    const uint64_t body = unit->offset + (uint64_t)(cursor.next - start);
    const uint16_t version = cursor_u16(&cursor);
    encoding->version = (uint8_t)version;

    unit->type = DW_UT_compile;
    if (version >= 5) {
        unit->type = cursor_u8(&cursor);
        encoding->address_size = cursor_u8(&cursor);
    }
    unit->abbrev_offset = cursor_unsigned(&cursor, encoding->offset_size);
    if (version < 5)
        encoding->address_size = cursor_u8(&cursor);
    if (unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile)
        unit->id = cursor_u64(&cursor);
    else if (unit_is_type(unit))
        cursor_skip(&cursor, 8 + encoding->offset_size);

    unit->root = unit->offset + (uint64_t)(cursor.next - start);
    unit->end = body + length;
    return !cursor.failed && version >= 2 && version <= 5 &&
           address_size_is_valid(encoding->address_size) &&
           length <= sections->all[SECTION_INFO].size - body && unit->root <= unit->end;
}

/* Where the first listed unit after OFFSET starts, if that is below END; else END. */
static uint64_t next_listed(struct dwarf_file *file, uint64_t offset, uint64_t end)
{
    for (size_t i = COUNT_AT_MOST(file->listed, file->listed_count, offset);
         i < file->listed_count && file->listed[i].key < end; i++)
        if (read_header(&(struct unit){.file = file, .offset = file->listed[i].key}))
            return file->listed[i].key;
    return end;
}

static void add_unit(struct dwarf_file *file, struct arena *arena)
{
    struct unit *unit = ARENA_NEW(arena, struct unit, .file = file, .offset = file->units_end,
                                  .lock = PTHREAD_MUTEX_INITIALIZER);
    unit->skeleton = unit;
    const bool sound = read_header(unit);
    const uint64_t claimed_end = sound ? unit->end : file->sections->all[SECTION_INFO].size;
    unit->end = next_listed(file, unit->offset, claimed_end);
    if (!sound || unit->end != claimed_end) {
        unit->state = UNIT_DAMAGED;
        unit->type = DW_UT_compile;
        file_damaged(file, SECTION_INFO, unit->offset, "bad unit header");
    }
    file->units_end = unit->end;
    VECTOR_PUSH(arena, &file->units, (struct unit_entry){unit->offset, unit});
}

struct unit *file_unit_at(struct dwarf_file *file, uint64_t offset, struct worker *worker)
{
    if (offset >= file->sections->all[SECTION_INFO].size)
        return NULL;
    LOCK_SCOPE(&file->units_lock);
    while (file->units_end <= offset)
        add_unit(file, &worker->lasting);
    return file->units.items[COUNT_AT_MOST(file->units.items, file->units.count, offset) - 1].unit;
}

bool file_lists_unit(const struct dwarf_file *file, uint64_t offset)
{
    const size_t passed = COUNT_AT_MOST(file->listed, file->listed_count, offset);
    return passed && file->listed[passed - 1].key == offset;
}

const struct abbrev_table *file_abbrevs(struct dwarf_file *file, uint64_t offset,
                                        struct encoding encoding, struct worker *worker)
{
    const uint64_t key = offset << 12 | (uint64_t)encoding.version << 8 |
                         (uint64_t)encoding.offset_size << 4 | encoding.address_size;
    const struct abbrev_table *table = table_share(&file->abbrevs, key, NULL, NULL);
    if (table)
        return table;
    table = abbrev_compile(sections_read_from(file->sections, SECTION_ABBREV, offset), encoding,
                           &worker->lasting, &worker->scratch);
    if (!table)
        file_damaged(file, SECTION_ABBREV, offset, "bad abbreviation");
    return table_share(&file->abbrevs, key, (void *)table, &worker->lasting);
}
