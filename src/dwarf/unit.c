#include "dwarf/unit.h"

#include "dwarf/die.h"

struct cursor unit_cursor(const struct unit *unit, uint64_t offset)
{
    const bool inside = offset >= unit->root && offset < unit->end;
    return sections_read(unit->file->sections, SECTION_INFO, inside ? offset : UINT64_MAX,
                         unit->end - offset);
}

bool table_entry_read(const struct dwarf_file *file, enum section_id section, uint64_t base,
                      uint64_t index, uint8_t size, uint64_t *entry)
{
    const uint64_t offset = index <= UINT32_MAX ? base + index * size : UINT64_MAX;
    struct cursor cursor = sections_read(file->sections, section, offset, size);
    *entry = cursor_unsigned(&cursor, size);
    return !cursor.failed || file_damaged(file, section, base, "index out of bounds");
}

bool unit_indexed_address(const struct unit *unit, uint64_t index, uint64_t *address)
{
    return table_entry_read(unit->skeleton->file, SECTION_ADDR, unit->skeleton->addr_base, index,
                            unit->encoding.address_size, address);
}

bool value_is_address(struct value value)
{
    return value.form == DW_FORM_addr || value.form == DW_FORM_addrx ||
           (value.form >= DW_FORM_addrx1 && value.form <= DW_FORM_addrx4) ||
           value.form == DW_FORM_GNU_addr_index;
}

bool unit_address(const struct unit *unit, struct value value, uint64_t *address)
{
    *address = value.number;
    return value.form == DW_FORM_addr || !value_is_address(value) ||
           unit_indexed_address(unit, value.number, address);
}

static bool pooled_string(const struct dwarf_file *file, enum section_id section, uint64_t offset,
                          const char **string)
{
    *string = sections_string(file->sections, section, offset);
    return *string || file_damaged(file, section, offset, "string out of bounds");
}

bool unit_string(const struct unit *unit, struct value value, const char **string,
                 struct arena *arena)
{
    const struct dwarf_file *file = unit->file;
    uint64_t offset = value.number;
    *string = NULL;
    switch (value.form) {
    case 0:
        return true;
    case DW_FORM_string:
        *string = arena_string(arena, value.string, strlen(value.string));
        return true;
    case DW_FORM_strp:
        return pooled_string(file, SECTION_STR, offset, string);
    case DW_FORM_line_strp:
        return pooled_string(file, SECTION_LINE_STR, offset, string);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return !file->alternate || pooled_string(file->alternate, SECTION_STR, offset, string);
    case DW_FORM_strx:
    case DW_FORM_strx1 ... DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
        return table_entry_read(file, SECTION_STR_OFFSETS, unit->str_offsets_base, value.number,
                                unit->encoding.offset_size, &offset) &&
               pooled_string(file, SECTION_STR, offset, string);
    default:
        return unit_damaged(unit, unit->offset, "name that is not a string");
    }
}

/* A split unit names no bases: its tables start right after their headers. */
static void set_default_bases(struct unit *unit)
{
    if (unit->encoding.version < 5)
        return;
    const uint64_t length_size = unit->encoding.offset_size == 8 ? 12 : 4;
    unit->str_offsets_base = length_size + 4;
    unit->rnglists_base = length_size + 8;
}

static struct die root_of(struct unit *unit)
{
    if (unit->abbrevs)
        return die_at((struct die_ref){unit, unit->root});
    struct cursor values = unit_cursor(unit, unit->root);
    const struct cursor abbreviation =
        abbrev_search(sections_read_from(unit->file->sections, SECTION_ABBREV, unit->abbrev_offset),
                      cursor_uleb(&values));
    return die_of(values, abbreviation, unit->encoding);
}

static bool read_root(struct unit *unit, struct arena *arena)
{
    struct die die = root_of(unit);
    set_default_bases(unit);

    /* These may depend on bases that come after them. */
    struct value directory = {0}, split_name = {0}, entry_pc = {0};
    for (struct attribute attribute; die_next(&die, &attribute);) {
        const struct value value = attribute.value;
        switch (attribute.name) {
        case DW_AT_comp_dir:
            directory = value;
            break;
        case DW_AT_dwo_name:
        case DW_AT_GNU_dwo_name:
            split_name = value;
            break;
        case DW_AT_entry_pc:
            entry_pc = value;
            break;
        case DW_AT_GNU_dwo_id:
            unit->id = value.number;
            break;
        case DW_AT_stmt_list:
            unit->stmt_list = value;
            break;
        case DW_AT_language:
            unit->language = (uint16_t)value.number;
            break;
        case DW_AT_addr_base:
        case DW_AT_GNU_addr_base:
            unit->addr_base = value.number;
            break;
        case DW_AT_str_offsets_base:
            unit->str_offsets_base = value.number;
            break;
        case DW_AT_rnglists_base:
            unit->rnglists_base = value.number;
            break;
        case DW_AT_GNU_ranges_base:
            unit->split_ranges_base = value.number;
            break;
        default:
            extent_note(&unit->extent, attribute.name, value);
        }
    }
    if (die_failed(&die))
        return unit_damaged(unit, unit->root, "bad root DIE");
    return unit_string(unit, directory, &unit->directory, arena) &&
           unit_string(unit, split_name, &unit->split_name, arena) &&
           unit_address(unit, unit->extent.low_pc.form ? unit->extent.low_pc : entry_pc,
                        &unit->base_address);
}

static bool advance_to(struct unit *unit, enum unit_state goal, struct worker *worker)
{
    if (unit->state < goal) {
        LOCK_SCOPE(&unit->lock);
        /* First, since the root is then quicker to find. */
        if (unit->state < goal && goal == UNIT_OPEN)
            unit->abbrevs = file_abbrevs(unit->file, unit->abbrev_offset, unit->encoding, worker);
        if (unit->state == UNIT_UNREAD)
            unit->state = read_root(unit, &worker->lasting) ? UNIT_HAS_ROOT : UNIT_DAMAGED;
        if (unit->state < goal)
            unit->state = unit->abbrevs ? UNIT_OPEN : UNIT_DAMAGED;
    }
    return unit->state != UNIT_DAMAGED;
}

bool unit_read_root(struct unit *unit, struct worker *worker)
{
    return advance_to(unit, UNIT_HAS_ROOT, worker);
}

bool unit_open(struct unit *unit, struct worker *worker)
{
    return advance_to(unit, UNIT_OPEN, worker);
}
