#include "dwarf/unit_list.h"

enum { MAX_HEADER_SIZE = 40 };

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

/* Where the first unit after OFFSET starts that .debug_aranges knows, if that is below END; else
 * END. This lets the list go on past a unit whose length is damaged. */
static uint64_t next_in_aranges(struct unit_file *file, uint64_t offset, uint64_t end)
{
    for (size_t i = COUNT_AT_MOST(file->arange_sets, file->arange_set_count, offset);
         i < file->arange_set_count && file->arange_sets[i].key < end; i++)
        if (read_header(&(struct unit){.file = file, .offset = file->arange_sets[i].key}))
            return file->arange_sets[i].key;
    return end;
}

static void add_unit(struct unit_file *file, struct arena *arena)
{
    struct unit *unit = ARENA_NEW(arena, struct unit, .file = file, .offset = file->units_end,
                                  .lock = PTHREAD_MUTEX_INITIALIZER);
    unit->skeleton = unit;
    const bool sound = read_header(unit);
    const uint64_t claimed_end = sound ? unit->end : file->sections->all[SECTION_INFO].size;
    unit->end = next_in_aranges(file, unit->offset, claimed_end);
    if (!sound || unit->end != claimed_end) {
        unit->state = UNIT_DAMAGED;
        unit->type = DW_UT_compile;
        file_damaged(file, SECTION_INFO, unit->offset, "bad unit header");
    }
    file->units_end = unit->end;
    VECTOR_PUSH(arena, &file->units, (struct unit_entry){unit->offset, unit});
}

struct unit *unit_at(struct unit_file *file, uint64_t offset, struct worker *worker)
{
    if (offset >= file->sections->all[SECTION_INFO].size)
        return nullptr;
    LOCK_SCOPE(&file->units_lock);
    while (file->units_end <= offset)
        add_unit(file, file_arena(file, worker));
    return file->units.items[COUNT_AT_MOST(file->units.items, file->units.count, offset) - 1].unit;
}
