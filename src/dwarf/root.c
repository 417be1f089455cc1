#include "dwarf/root.h"

#include "dwarf/die.h"

/* A split unit names no bases: its tables start right after their headers. Its string offsets
 * may be wider than its others, since a package's strings can pass 4 GiB. */
static void set_default_bases(struct unit *unit)
{
    struct encoding strings = unit->encoding;
    if (unit->type == DW_UT_split_compile) {
        struct cursor header = sections_read(unit->file->sections, SECTION_STR_OFFSETS, 0, 4);
        initial_length_read(&header, &strings);
    }
    unit->str_offset_size = strings.offset_size;
    if (unit->encoding.version >= 5) {
        unit->str_offsets_base = strings.offset_size == 8 ? 16 : 8;
        unit->rnglists_base = unit->encoding.offset_size == 8 ? 20 : 12;
    }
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
    unit->tag = (uint16_t)die.tag;
    set_default_bases(unit);

    /* These may depend on bases that come after them. */
    struct value directory = {}, split_name = {}, entry_pc = {};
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
            unit->state =
                read_root(unit, file_arena(unit->file, worker)) ? UNIT_HAS_ROOT : UNIT_DAMAGED;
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
