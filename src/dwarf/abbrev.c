#include "dwarf/abbrev.h"

/* Compilers write about twenty at most. */
enum { MAX_ATTRIBUTES = UINT8_MAX };

static enum role role_of(uint64_t tag)
{
    switch (tag) {
    case DW_TAG_namespace:
    case DW_TAG_module:
        return ROLE_NAMESPACE;
    case DW_TAG_imported_unit:
        return ROLE_IMPORT;
    case DW_TAG_subprogram:
        return ROLE_DECLARATION; /* Until it proves to have code. */
    case DW_TAG_inlined_subroutine:
        return ROLE_INLINED;
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_with_stmt:
    case DW_TAG_entry_point:
        return ROLE_BLOCK;
    default:
        return ROLE_OTHER;
    }
}

HOT_INLINE bool compile_one(struct abbrev *abbrev, struct cursor *cursor, const uint8_t *table,
                            struct encoding encoding, struct arena *home)
{
    const size_t source = (size_t)(cursor->next - table);
    const uint64_t tag = cursor_uleb(cursor);
    enum role role = role_of(tag);
    const bool has_children = cursor_u8(cursor);
    const bool may_have_code = role == ROLE_DECLARATION || role == ROLE_INLINED;

    struct abbrev_step steps[MAX_ATTRIBUTES];
    size_t step_count = 0;
    uint64_t skip = 0;
    struct attribute_spec spec;
    for (size_t count = 0; attribute_spec_read(&spec, cursor, encoding); count++) {
        if (count == MAX_ATTRIBUTES)
            return false;
        const bool is_extent =
            may_have_code &&
            (spec.name == DW_AT_low_pc || spec.name == DW_AT_high_pc || spec.name == DW_AT_ranges);
        const bool is_sibling = spec.name == DW_AT_sibling && form_is_local_reference(spec.form);
        if (is_extent && role == ROLE_DECLARATION)
            role = ROLE_FUNCTION;
        if (tag == DW_TAG_variable && spec.name == DW_AT_location && form_is_expression(spec.form))
            role = ROLE_VARIABLE;
        if (!is_extent && !is_sibling) {
            if (spec.storage != STORAGE_UNKNOWN && spec.storage <= STORAGE_EMPTY) {
                skip += spec.storage == STORAGE_EMPTY ? 0 : spec.storage;
                continue;
            }
            spec.name = 0;
        }
        steps[step_count++] = (struct abbrev_step){skip, spec};
        skip = 0;
    }
    *abbrev = (struct abbrev){
        .steps = step_count ? arena_copy(home, steps, step_count * sizeof *steps) : nullptr,
        .source = (uint32_t)source,
        .tail = (uint16_t)skip,
        .step_count = (uint8_t)step_count,
        .role = role & 0x7f,
        .has_children = has_children};
    return !cursor->failed && source <= UINT32_MAX;
}

const struct abbrev_table *abbrev_compile(struct cursor cursor, struct encoding encoding,
                                          struct arena *home, struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    struct abbrev_table table = {.bytes = cursor, .encoding = encoding};
    VECTOR(struct abbrev) in_order = {};
    /* The last table of a section may lack its final zero. */
    while (cursor_left(&cursor)) {
        const uint64_t code = cursor_uleb(&cursor);
        if (code == 0)
            break;
        struct abbrev abbrev;
        if (!compile_one(&abbrev, &cursor, table.bytes.next, encoding, home))
            return nullptr;
        if (code == in_order.count + 1)
            VECTOR_PUSH(scratch, &in_order, abbrev);
        else if (!table_find(&table.disorder, code))
            table_add(&table.disorder, code, arena_copy(home, &abbrev, sizeof abbrev), home);
    }
    if (cursor.failed)
        return nullptr;
    table.entries = VECTOR_COPY(home, &in_order);
    table.in_order = in_order.count;
    return arena_copy(home, &table, sizeof table);
}

/* Moves past an abbreviation, from its tag on. Returns whether it may refer to another unit. */
HOT_INLINE bool skip_one(struct cursor *cursor)
{
    cursor_uleb(cursor);
    cursor_u8(cursor);
    bool leaves_unit = false;
    for (struct attribute_spec spec; attribute_spec_read(&spec, cursor, (struct encoding){});)
        leaves_unit |= spec.form == DW_FORM_ref_addr || spec.form == DW_FORM_indirect;
    return leaves_unit;
}

struct cursor abbrev_search(struct cursor cursor, uint64_t code)
{
    for (uint64_t found = cursor_uleb(&cursor); found; found = cursor_uleb(&cursor)) {
        if (found == code)
            return cursor;
        skip_one(&cursor);
    }
    cursor_fail(&cursor);
    return cursor;
}

bool abbrev_any_leaves_unit(struct cursor cursor)
{
    while (cursor_left(&cursor))
        if (cursor_uleb(&cursor) != 0 && skip_one(&cursor))
            return true;
    return cursor.failed;
}
