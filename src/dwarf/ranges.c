#include "dwarf/ranges.h"

/* DIEs may share a list, so the size of the file does not bound this. */
enum { MAX_ENTRIES = 1 << 24 };

static void add(struct range_collector *collector, uint64_t start, uint64_t end, uint64_t value)
{
    code_add_range(collector->code, (struct range){start, end, value}, &collector->ranges,
                   collector->arena);
}

static uint64_t all_ones(uint8_t size)
{
    return UINT64_MAX >> (64 - 8 * size);
}

/* Offsets from a base of -1 or -2 would wrap round into live code. */
static void add_offsets(struct range_collector *collector, uint64_t base, uint64_t start,
                        uint64_t end, uint64_t value)
{
    if (base < collector->code->high)
        add(collector, base + start, base + end, value);
}

/* DWARF 2 to 4. The lists of a split unit stay with its skeleton. */
static bool collect_pairs(struct range_collector *collector, const struct unit *unit,
                          uint64_t offset, uint64_t value)
{
    const struct unit *skeleton = unit->skeleton;
    if (skeleton != unit)
        offset += skeleton->split_ranges_base;
    struct cursor cursor = sections_read_from(skeleton->file->sections, SECTION_RANGES, offset);
    const uint8_t size = unit->encoding.address_size;
    uint64_t base = skeleton->base_address;
    for (;; collector->entries_read++) {
        const uint64_t start = cursor_unsigned(&cursor, size);
        const uint64_t end = cursor_unsigned(&cursor, size);
        if (cursor.failed)
            return file_damaged(skeleton->file, SECTION_RANGES, offset, "bad range list");
        if (start == 0 && end == 0)
            return true;
        if (start == all_ones(size))
            base = end;
        else
            add_offsets(collector, base, start, end, value);
    }
}

/* An operand of a DWARF 5 list entry. */
static uint64_t read_address(struct cursor *cursor, const struct unit *unit, bool indexed)
{
    if (!indexed)
        return cursor_unsigned(cursor, unit->encoding.address_size);
    uint64_t address = 0;
    if (!unit_indexed_address(unit, cursor_uleb(cursor), &address))
        cursor_fail(cursor);
    return address;
}

/* DWARF 5. */
static bool collect_entries(struct range_collector *collector, const struct unit *unit,
                            struct value list, uint64_t value)
{
    /* Before version 11, GCC left the lists of a split unit with the skeleton. */
    const struct unit *owner =
        unit->file->sections->all[SECTION_RNGLISTS].size ? unit : unit->skeleton;
    uint64_t offset = list.number;
    if (list.form == DW_FORM_rnglistx) {
        if (!file_read_indexed(owner->file, SECTION_RNGLISTS, owner->rnglists_base, list.number,
                               unit->encoding.offset_size, &offset))
            return false;
        offset += owner->rnglists_base;
    }

    struct cursor cursor = sections_read_from(owner->file->sections, SECTION_RNGLISTS, offset);
    uint64_t base = unit->skeleton->base_address;
    for (uint8_t kind = cursor_u8(&cursor); kind != DW_RLE_end_of_list; kind = cursor_u8(&cursor)) {
        const bool indexed = kind < DW_RLE_offset_pair;
        uint64_t start = 0;
        collector->entries_read++;
        switch (kind) {
        case DW_RLE_offset_pair:
            start = cursor_uleb(&cursor);
            add_offsets(collector, base, start, cursor_uleb(&cursor), value);
            break;
        case DW_RLE_base_address:
        case DW_RLE_base_addressx:
            base = read_address(&cursor, unit, indexed);
            break;
        case DW_RLE_start_end:
        case DW_RLE_startx_endx:
            start = read_address(&cursor, unit, indexed);
            add(collector, start, read_address(&cursor, unit, indexed), value);
            break;
        case DW_RLE_start_length:
        case DW_RLE_startx_length:
            start = read_address(&cursor, unit, indexed);
            add(collector, start, start + cursor_uleb(&cursor), value);
            break;
        default:
            cursor_fail(&cursor);
        }
    }
    return !cursor.failed || file_damaged(owner->file, SECTION_RNGLISTS, offset, "bad range list");
}

bool ranges_collect(struct range_collector *collector, const struct unit *unit,
                    const struct extent *extent, uint64_t value)
{
    if (collector->entries_read > MAX_ENTRIES)
        return unit_damaged(unit, unit->offset, "too many address ranges");
    if (extent->low_pc.form && extent->high_pc.form) {
        uint64_t start = 0, end = 0;
        if (!unit_address(unit, extent->low_pc, &start) ||
            !unit_address(unit, extent->high_pc, &end))
            return false;
        add(collector, start, value_is_address(extent->high_pc) ? end : start + end, value);
        return true;
    }
    if (!extent->ranges.form)
        return true;
    return unit->encoding.version < 5 ? collect_pairs(collector, unit, extent->ranges.number, value)
                                      : collect_entries(collector, unit, extent->ranges, value);
}

/* One unit's part of .debug_aranges. */
struct arange_set {
    uint64_t unit_offset;
    uint8_t address_size;
    struct cursor tuples;
};

static bool read_arange_set(struct arange_set *set, struct cursor *section)
{
    const uint8_t *start = section->next;
    struct encoding encoding;
    struct cursor cursor = cursor_split(section, initial_length_read(section, &encoding));
    const uint16_t version = cursor_u16(&cursor);
    set->unit_offset = cursor_unsigned(&cursor, encoding.offset_size);
    set->address_size = cursor_u8(&cursor);
    const uint8_t segment_size = cursor_u8(&cursor);
    if (version != 2 || segment_size != 0 || !address_size_is_valid(set->address_size))
        return false;
    const size_t tuple_size = (size_t)2 * set->address_size;
    cursor_skip(&cursor, (size_t)(start - cursor.next) % tuple_size);
    set->tuples = cursor;
    return !cursor.failed;
}

void ranges_collect_aranges(struct range_collector *collector, struct unit_file *file,
                            struct arena *home)
{
    VECTOR(struct arange_set) sets = {};
    struct cursor section = sections_read_from(file->sections, SECTION_ARANGES, 0);
    const size_t size = cursor_left(&section);
    while (cursor_left(&section)) {
        const uint64_t offset = size - cursor_left(&section);
        struct arange_set set;
        if (read_arange_set(&set, &section) &&
            set.unit_offset < file->sections->all[SECTION_INFO].size)
            VECTOR_PUSH(collector->arena, &sets, set);
        else
            file_damaged(file, SECTION_ARANGES, offset, "bad header");
    }

    struct pair *order = ARENA_ARRAY(home, struct pair, sets.count);
    for (size_t i = 0; i < sets.count; i++)
        order[i] = (struct pair){sets.items[i].unit_offset, i};
    sort_pairs(order, sets.count, collector->arena);
    file->arange_sets = order;
    file->arange_set_count = sets.count;

    /* A tuple of zeros is no reason to stop: discarded code can leave one. */
    for (size_t i = 0; i < sets.count; i++) {
        struct arange_set set = sets.items[order[i].value];
        while (cursor_left(&set.tuples)) {
            const uint64_t start = cursor_unsigned(&set.tuples, set.address_size);
            const uint64_t length = cursor_unsigned(&set.tuples, set.address_size);
            add(collector, start, start + length, set.unit_offset);
        }
    }
}
