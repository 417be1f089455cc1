#include "dwarf/unit.h"

struct cursor unit_cursor(const struct unit *unit, uint64_t offset)
{
    shelf_need(unit->shelf);
    const bool inside = offset >= unit->root && offset < unit->end;
    return sections_read(unit->file->sections, SECTION_INFO, inside ? offset : UINT64_MAX,
                         unit->end - offset);
}

bool unit_indexed_address(const struct unit *unit, uint64_t index, uint64_t *address)
{
    return file_read_indexed(unit->skeleton->file, SECTION_ADDR, unit->skeleton->addr_base, index,
                             unit->encoding.address_size, address);
}

bool value_is_address(struct value value)
{
    return value.form == DW_FORM_addr || value.form == DW_FORM_addrx ||
           (value.form >= DW_FORM_addrx1 && value.form <= DW_FORM_addrx4) ||
           value.form == DW_FORM_GNU_addr_index || value.form == LLVM_FORM_ADDRX_OFFSET;
}

bool unit_address(const struct unit *unit, struct value value, uint64_t *address)
{
    *address = value.number;
    if (value.form == LLVM_FORM_ADDRX_OFFSET) {
        const bool sound = unit_indexed_address(unit, value.number >> 32, address);
        /* An offset from a tombstone of -1 would wrap round into live code. */
        if (*address < UINT64_MAX - UINT32_MAX)
            *address += (uint32_t)value.number;
        return sound;
    }
    return value.form == DW_FORM_addr || !value_is_address(value) ||
           unit_indexed_address(unit, value.number, address);
}

static bool pooled_string(const struct unit_file *file, enum section_id section, uint64_t offset,
                          const char **string)
{
    *string = sections_string(file->sections, section, offset);
    return *string || file_damaged(file, section, offset, "string out of bounds");
}

bool unit_string(const struct unit *unit, struct value value, const char **string,
                 struct arena *arena)
{
    const struct unit_file *file = unit->file;
    uint64_t offset = value.number;
    *string = nullptr;
    switch (value.form) {
    case 0:
        return true;
    case DW_FORM_string:
        *string = arena_string(arena, value.string);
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
        return file_read_indexed(file, SECTION_STR_OFFSETS, unit->str_offsets_base, value.number,
                                 unit->str_offset_size, &offset) &&
               pooled_string(file, SECTION_STR, offset, string);
    default:
        return unit_damaged(unit, unit->offset, "name that is not a string");
    }
}
