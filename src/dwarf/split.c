#include "dwarf/split.h"

#include "dwarf/root.h"
#include "dwarf/unit_list.h"

/* A package's index of its units: a hash table from id to row, and for each row
 * the offsets, then the sizes, of the unit's parts of each section. */
struct package_index {
    uint32_t version, column_count, slot_count;
    struct cursor ids, rows, columns, offsets, sizes;
};

static bool read_index(struct package_index *index, struct sections *package)
{
    struct cursor cursor = sections_read_from(package, SECTION_CU_INDEX, 0);
    /* Version 2 takes four bytes; version 5 takes two, and two of padding. */
    struct cursor peek = cursor;
    index->version = cursor_u32(&cursor) == 2 ? 2 : cursor_u16(&peek);
    index->column_count = cursor_u32(&cursor);
    const uint64_t row_count = cursor_u32(&cursor);
    index->slot_count = cursor_u32(&cursor);
    index->ids = cursor_split(&cursor, 8ULL * index->slot_count);
    index->rows = cursor_split(&cursor, 4ULL * index->slot_count);
    index->columns = cursor_split(&cursor, 4ULL * index->column_count);
    index->offsets = cursor_split(&cursor, 4 * row_count * index->column_count);
    index->sizes = cursor_split(&cursor, 4 * row_count * index->column_count);
    return !cursor.failed && (index->version == 2 || index->version == 5);
}

static uint64_t element(struct cursor array, uint64_t index, uint8_t size)
{
    cursor_skip(&array, index * size);
    return cursor_unsigned(&array, size);
}

/* Rows count from 1; zero means that there is no such unit. */
static uint64_t find_row(const struct package_index *index, uint64_t id)
{
    const uint64_t mask = index->slot_count - 1ULL;
    const uint64_t stride = (id >> 32 & mask) | 1;
    uint64_t slot = id & mask;
    for (uint32_t tries = 0; tries < index->slot_count; tries++, slot = (slot + stride) & mask) {
        const uint64_t row = element(index->rows, slot, 4);
        if (row == 0 || element(index->ids, slot, 8) == id)
            return row;
    }
    return 0;
}

static enum section_id section_of_column(uint64_t column, uint32_t version)
{
    switch (column) {
    case DW_SECT_INFO:
        return SECTION_INFO;
    case DW_SECT_ABBREV:
        return SECTION_ABBREV;
    case DW_SECT_STR_OFFSETS:
        return SECTION_STR_OFFSETS;
    case DW_SECT_RNGLISTS:
        return version == 5 ? SECTION_RNGLISTS : SECTION_COUNT;
    default:
        return SECTION_COUNT;
    }
}

/* The index has only the low 32 bits of an OFFSET. In a larger .debug_info, the header of the unit
 * shows which lap it is in: by its SIZE and, from DWARF 5, its ID. */
static uint64_t unwrap(struct sections *package, uint64_t offset, uint64_t size, uint64_t id)
{
    for (uint64_t at = offset; at < package->all[SECTION_INFO].size; at += 1ULL << 32) {
        struct cursor unit = sections_read(package, SECTION_INFO, at, size);
        struct encoding encoding;
        const uint64_t length = initial_length_read(&unit, &encoding);
        const bool has_size = !unit.failed && length == cursor_left(&unit);
        const bool has_id = cursor_u16(&unit) >= 5;
        cursor_skip(&unit, 2U + encoding.offset_size);
        if (has_size && (!has_id || cursor_u64(&unit) == id))
            return at;
    }
    return offset;
}

/* The .dwo file that went into a package, or null if it did not. */
static struct sections *unpack(const struct unit_file *package, uint64_t id, struct arena *arena)
{
    struct sections *whole = package->sections;
    struct package_index index;
    bool sound = read_index(&index, whole);
    const uint64_t row = sound ? find_row(&index, id) : 0;
    if (sound && row == 0)
        return nullptr;

    struct sections *view = sections_create(whole->path, whole->big_endian, arena);
    sections_add_part(view, whole, SECTION_STR, 0, whole->all[SECTION_STR].size);
    for (uint32_t i = 0; sound && i < index.column_count; i++) {
        const enum section_id section =
            section_of_column(element(index.columns, i, 4), index.version);
        const uint64_t cell = (row - 1) * index.column_count + i;
        const uint64_t offset = element(index.offsets, cell, 4);
        const uint64_t size = element(index.sizes, cell, 4);
        sound = section == SECTION_COUNT ||
                sections_add_part(
                    view, whole, section,
                    section == SECTION_INFO ? unwrap(whole, offset, size, id) : offset, size);
    }
    if (!sound)
        file_damaged(package, SECTION_CU_INDEX, 0, "bad index");
    return sound ? view : nullptr;
}

static struct unit *find_in(struct sections *sections, struct unit *skeleton, struct worker *worker)
{
    struct arena *arena = file_arena(skeleton->file, worker);
    struct unit_file *file = file_create(sections, skeleton->file->owner, arena);
    if (sections->all[SECTION_CU_INDEX].size &&
        !(file->sections = unpack(file, skeleton->id, arena)))
        return nullptr;
    for (struct unit *unit = unit_at(file, 0, worker); unit;
         unit = unit_at(file, unit->end, worker)) {
        unit->skeleton = skeleton;
        if (!unit_is_type(unit) && unit_open(unit, worker) && unit->id == skeleton->id)
            return unit;
    }
    return nullptr;
}

static bool was_rejected(const struct split_search *search, const struct sections *sections)
{
    for (size_t i = 0; i < search->rejected.count; i++)
        if (search->rejected.items[i] == sections)
            return true;
    return false;
}

struct unit *split_find(struct unit *skeleton, struct split_search *search,
                        const struct split_finder *finder, struct worker *worker)
{
    if (!retry_is_due(search->retry))
        return nullptr;
    search->directory = file_await_string(skeleton->file, skeleton->directory);
    search->name = file_await_string(skeleton->file, skeleton->split_name) ?: "";
    search->progress = (struct split_progress){};

    const double started = clock_seconds();
    for (struct sections *sections; (sections = finder->next(finder->context, search, worker));) {
        if (was_rejected(search, sections))
            continue;
        struct unit *unit = find_in(sections, skeleton, worker);
        if (unit)
            return unit;
        VECTOR_PUSH(file_arena(skeleton->file, worker), &search->rejected, sections);
    }
    search->retry = retry_after(started);
    return nullptr;
}
