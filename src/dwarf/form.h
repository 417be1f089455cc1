/* Attribute values: how each form is laid out, and reading one. */
#pragma once

#include "base/cursor.h"

#include <dwarf.h>

/* What the size of a form depends on. */
struct encoding {
    uint8_t version, offset_size, address_size;
};

/* The layouts from 1 to LAYOUT_MAX_FIXED are that many bytes. */
enum layout {
    LAYOUT_UNKNOWN,
    LAYOUT_MAX_FIXED = 16,
    LAYOUT_EMPTY,
    LAYOUT_ULEB,
    LAYOUT_SLEB,
    LAYOUT_STRING,
    LAYOUT_BLOCK,
    LAYOUT_BLOCK1,
    LAYOUT_BLOCK2,
    LAYOUT_BLOCK4,
    LAYOUT_INDIRECT,

    /* form_layout turns these into sizes. */
    LAYOUT_ADDRESS,
    LAYOUT_OFFSET,
};

/* A value as stored. unit.h has the functions that say what it means. */
struct value {
    union {
        uint64_t number;
        const char *string; /* For DW_FORM_string. */
    };
    uint16_t form; /* Zero if the attribute is absent. */
};

/* A table, since a switch would cost a wrong guess for most attributes. */
HOT_INLINE enum layout form_layout(uint64_t form, struct encoding encoding)
{
    // clang-format off
    static const uint8_t layouts[] = {
        [DW_FORM_flag_present] = LAYOUT_EMPTY, [DW_FORM_implicit_const] = LAYOUT_EMPTY,
        [DW_FORM_data1] = 1, [DW_FORM_ref1] = 1, [DW_FORM_strx1] = 1, [DW_FORM_addrx1] = 1,
        [DW_FORM_data2] = 2, [DW_FORM_ref2] = 2, [DW_FORM_strx2] = 2, [DW_FORM_addrx2] = 2,
        [DW_FORM_data4] = 4, [DW_FORM_ref4] = 4, [DW_FORM_strx4] = 4, [DW_FORM_addrx4] = 4,
        [DW_FORM_data8] = 8, [DW_FORM_ref8] = 8, [DW_FORM_strx3] = 3, [DW_FORM_addrx3] = 3,
        [DW_FORM_ref_sup4] = 4, [DW_FORM_ref_sup8] = 8, [DW_FORM_ref_sig8] = 8,
        [DW_FORM_flag] = 1, [DW_FORM_data16] = 16,
        [DW_FORM_addr] = LAYOUT_ADDRESS, [DW_FORM_ref_addr] = LAYOUT_OFFSET,
        [DW_FORM_sec_offset] = LAYOUT_OFFSET, [DW_FORM_strp] = LAYOUT_OFFSET,
        [DW_FORM_line_strp] = LAYOUT_OFFSET, [DW_FORM_strp_sup] = LAYOUT_OFFSET,
        [DW_FORM_udata] = LAYOUT_ULEB, [DW_FORM_ref_udata] = LAYOUT_ULEB,
        [DW_FORM_strx] = LAYOUT_ULEB, [DW_FORM_addrx] = LAYOUT_ULEB,
        [DW_FORM_loclistx] = LAYOUT_ULEB, [DW_FORM_rnglistx] = LAYOUT_ULEB,
        [DW_FORM_sdata] = LAYOUT_SLEB, [DW_FORM_string] = LAYOUT_STRING,
        [DW_FORM_block] = LAYOUT_BLOCK, [DW_FORM_exprloc] = LAYOUT_BLOCK,
        [DW_FORM_block1] = LAYOUT_BLOCK1, [DW_FORM_block2] = LAYOUT_BLOCK2,
        [DW_FORM_block4] = LAYOUT_BLOCK4, [DW_FORM_indirect] = LAYOUT_INDIRECT,
    };
    // clang-format on
    if (form == DW_FORM_ref_addr && encoding.version == 2)
        return encoding.address_size;
    if (__builtin_expect(form < sizeof layouts, true)) {
        const uint8_t layout = layouts[form];
        return layout == LAYOUT_OFFSET    ? encoding.offset_size
               : layout == LAYOUT_ADDRESS ? encoding.address_size
                                          : layout;
    }
    if (form == DW_FORM_GNU_ref_alt || form == DW_FORM_GNU_strp_alt)
        return encoding.offset_size;
    return form == DW_FORM_GNU_addr_index || form == DW_FORM_GNU_str_index ? LAYOUT_ULEB
                                                                           : LAYOUT_UNKNOWN;
}

/* Whether FORM is an offset from the start of its own unit. */
static inline bool form_is_local_reference(uint64_t form)
{
    return form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata;
}

/* An attribute as an abbreviation declares it. */
struct attribute_spec {
    uint64_t constant; /* The value of a form that takes up no bytes. */
    uint16_t name, form;
    uint8_t layout;
};

/* Reads the next spec of an abbreviation. Returns false after the last. */
HOT_INLINE bool attribute_spec_read(struct attribute_spec *spec, struct cursor *cursor,
                                    struct encoding encoding)
{
    const uint64_t name = cursor_uleb(cursor);
    const uint64_t form = cursor_uleb(cursor);
    *spec = (struct attribute_spec){
        .constant = form == DW_FORM_implicit_const ? cursor_sleb(cursor) : 1,
        .name = name <= UINT16_MAX ? (uint16_t)name : 0,
        .form = (uint16_t)form,
        .layout = (uint8_t)form_layout(form, encoding),
    };
    return name || form;
}

/* The value of a block is its length; its bytes are the last ones read. */
HOT_INLINE struct value value_read(struct cursor *cursor, const struct attribute_spec *spec,
                                   struct encoding encoding)
{
    struct value value = {.number = spec->constant, .form = spec->form};
    uint32_t layout = spec->layout;
    if (__builtin_expect(layout == LAYOUT_INDIRECT, false)) {
        const uint64_t form = cursor_uleb(cursor);
        value.form = (uint16_t)form;
        layout = form_layout(form, encoding);
    }
    switch (layout) {
    case LAYOUT_EMPTY:
        break;
    case 1:
        value.number = cursor_u8(cursor);
        break;
    case 2:
        value.number = cursor_u16(cursor);
        break;
    case 3:
        value.number = cursor_unsigned(cursor, 3);
        break;
    case 4:
        value.number = cursor_u32(cursor);
        break;
    case 8:
        value.number = cursor_u64(cursor);
        break;
    case 16:
        cursor_skip(cursor, 16);
        break;
    case LAYOUT_ULEB:
        value.number = cursor_uleb(cursor);
        break;
    case LAYOUT_SLEB:
        value.number = cursor_sleb(cursor);
        break;
    case LAYOUT_STRING:
        value.string = cursor_string(cursor);
        break;
    case LAYOUT_BLOCK:
        value.number = cursor_uleb(cursor);
        cursor_skip(cursor, value.number);
        break;
    case LAYOUT_BLOCK1:
        value.number = cursor_u8(cursor);
        cursor_skip(cursor, value.number);
        break;
    case LAYOUT_BLOCK2:
        value.number = cursor_u16(cursor);
        cursor_skip(cursor, value.number);
        break;
    case LAYOUT_BLOCK4:
        value.number = cursor_u32(cursor);
        cursor_skip(cursor, value.number);
        break;
    default:
        cursor_fail(cursor);
    }
    return value;
}

/* Reads the length that opens a unit or a table, which also says how wide its offsets are. */
static inline uint64_t initial_length_read(struct cursor *cursor, struct encoding *encoding)
{
    const uint32_t length = cursor_u32(cursor);
    encoding->offset_size = length == DWARF3_LENGTH_64_BIT ? 8 : 4;
    return length == DWARF3_LENGTH_64_BIT ? cursor_u64(cursor) : length;
}

static inline bool address_size_is_valid(uint8_t size)
{
    return size == 2 || size == 4 || size == 8;
}
