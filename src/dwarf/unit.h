/* A unit, which is nearly always a compilation unit (CU), and the meaning of the values in it.
 * Its fields are read-only after the stage that sets them: see root.h. */
#pragma once

#include "dwarf/file.h"
#include "elf/sections_shelves.h"

enum unit_state { UNIT_UNREAD, UNIT_HAS_ROOT, UNIT_OPEN, UNIT_DAMAGED };

struct unit {
    struct unit_file *file;
    uint64_t offset, root, end; /* In .debug_info. */
    uint64_t abbrev_offset;
    uint64_t id; /* Pairs a split unit with its skeleton. */
    struct encoding encoding;
    uint8_t type;

    /* The unit that has this one's addresses and lines: itself, unless it is split. */
    struct unit *skeleton;

    pthread_mutex_t lock;
    _Atomic enum unit_state state;

    /* From UNIT_HAS_ROOT. */
    struct extent extent;
    uint64_t base_address;
    uint64_t addr_base, str_offsets_base, rnglists_base, split_ranges_base;
    struct value stmt_list;
    const char *directory, *split_name;
    uint16_t tag, language;
    uint8_t str_offset_size;

    /* From UNIT_OPEN. */
    const struct abbrev_table *abbrevs;
    struct shelf *shelf; /* Null unless it is cold: see cold.h. */

    _Atomic(struct line_program *) program; /* See line_program.h. */
    const struct line_program *program_with_defined_files;
    struct unit_index *index; /* See locate.h. */
};

static inline bool unit_is_type(const struct unit *unit)
{
    return unit->type == DW_UT_type || unit->type == DW_UT_split_type;
}

static inline bool unit_may_have_code(const struct unit *unit)
{
    return !unit_is_type(unit) && unit->root != unit->end;
}

/* Records damage at OFFSET of .debug_info, and returns false. */
static inline bool unit_damaged(const struct unit *unit, uint64_t offset, const char *problem)
{
    return file_damaged(unit->file, SECTION_INFO, offset, problem);
}

/* A cursor from OFFSET of .debug_info to the end of the unit. */
struct cursor unit_cursor(const struct unit *unit, uint64_t offset);

/* Where in .debug_info such a cursor is. */
HOT_INLINE uint64_t unit_offset_of(const struct unit *unit, const struct cursor *cursor)
{
    return unit->end - cursor_left(cursor);
}

/* Moves such a cursor to SIBLING, as abbrev_pass returned it, if that lies ahead. */
HOT_INLINE bool unit_jump(const struct unit *unit, struct cursor *cursor, uint64_t sibling)
{
    const uint64_t distance = unit->offset + sibling - unit_offset_of(unit, cursor);
    return distance <= cursor_left(cursor) && cursor_skip(cursor, distance);
}

/* Entry INDEX of the unit's addresses. */
bool unit_indexed_address(const struct unit *unit, uint64_t index, uint64_t *address);

/* Whether VALUE is an address, as opposed to a constant. */
bool value_is_address(struct value value);
bool unit_address(const struct unit *unit, struct value value, uint64_t *address);

/* Sets *STRING, to null if VALUE is absent or in a missing alternate file. A string
 * inside the DIE is copied to ARENA, since .debug_info may not stay. */
bool unit_string(const struct unit *unit, struct value value, const char **string,
                 struct arena *arena);
