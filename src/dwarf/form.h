/* Attribute values: how each form is laid out, and reading one. */
#pragma once

#include "base/cursor.h"

#include <dwarf.h>

/* An index into .debug_addr and an offset from that address: the halves of its value. */
enum { LLVM_FORM_ADDRX_OFFSET = 0x2001 };

/* What the size of a form depends on. */
struct encoding {
    uint8_t version, offset_size, address_size;
};

/* The storages from 1 to STORAGE_MAX_FIXED are that many bytes. */
enum storage {
    STORAGE_UNKNOWN,
    STORAGE_MAX_FIXED = 16,
    STORAGE_EMPTY,
    STORAGE_ULEB,
    STORAGE_SLEB,
    STORAGE_STRING,
    STORAGE_BLOCK,
    STORAGE_BLOCK1,
    STORAGE_BLOCK2,
    STORAGE_BLOCK4,
    STORAGE_INDIRECT,
    STORAGE_ULEB_AND_4,

    /* form_storage turns these into sizes. */
    STORAGE_ADDRESS,
    STORAGE_OFFSET,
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
HOT_INLINE enum storage form_storage(uint64_t form, struct encoding encoding)
{
    // clang-format off
    static const uint8_t storages[] = {
        [DW_FORM_flag_present] = STORAGE_EMPTY, [DW_FORM_implicit_const] = STORAGE_EMPTY,
        [DW_FORM_data1] = 1, [DW_FORM_ref1] = 1, [DW_FORM_strx1] = 1, [DW_FORM_addrx1] = 1,
        [DW_FORM_data2] = 2, [DW_FORM_ref2] = 2, [DW_FORM_strx2] = 2, [DW_FORM_addrx2] = 2,
        [DW_FORM_data4] = 4, [DW_FORM_ref4] = 4, [DW_FORM_strx4] = 4, [DW_FORM_addrx4] = 4,
        [DW_FORM_data8] = 8, [DW_FORM_ref8] = 8, [DW_FORM_strx3] = 3, [DW_FORM_addrx3] = 3,
        [DW_FORM_ref_sup4] = 4, [DW_FORM_ref_sup8] = 8, [DW_FORM_ref_sig8] = 8,
        [DW_FORM_flag] = 1, [DW_FORM_data16] = 16,
        [DW_FORM_addr] = STORAGE_ADDRESS, [DW_FORM_ref_addr] = STORAGE_OFFSET,
        [DW_FORM_sec_offset] = STORAGE_OFFSET, [DW_FORM_strp] = STORAGE_OFFSET,
        [DW_FORM_line_strp] = STORAGE_OFFSET, [DW_FORM_strp_sup] = STORAGE_OFFSET,
        [DW_FORM_udata] = STORAGE_ULEB, [DW_FORM_ref_udata] = STORAGE_ULEB,
        [DW_FORM_strx] = STORAGE_ULEB, [DW_FORM_addrx] = STORAGE_ULEB,
        [DW_FORM_loclistx] = STORAGE_ULEB, [DW_FORM_rnglistx] = STORAGE_ULEB,
        [DW_FORM_sdata] = STORAGE_SLEB, [DW_FORM_string] = STORAGE_STRING,
        [DW_FORM_block] = STORAGE_BLOCK, [DW_FORM_exprloc] = STORAGE_BLOCK,
        [DW_FORM_block1] = STORAGE_BLOCK1, [DW_FORM_block2] = STORAGE_BLOCK2,
        [DW_FORM_block4] = STORAGE_BLOCK4, [DW_FORM_indirect] = STORAGE_INDIRECT,
    };
    // clang-format on
    if (form == DW_FORM_ref_addr && encoding.version == 2)
        return encoding.address_size;
    if (__builtin_expect(form < sizeof storages, true)) {
        const uint8_t storage = storages[form];
        return storage == STORAGE_OFFSET    ? encoding.offset_size
               : storage == STORAGE_ADDRESS ? encoding.address_size
                                            : storage;
    }
    if (form == DW_FORM_GNU_ref_alt || form == DW_FORM_GNU_strp_alt)
        return encoding.offset_size;
    if (form == LLVM_FORM_ADDRX_OFFSET)
        return STORAGE_ULEB_AND_4;
    return form == DW_FORM_GNU_addr_index || form == DW_FORM_GNU_str_index ? STORAGE_ULEB
                                                                           : STORAGE_UNKNOWN;
}

/* Whether FORM is an offset from the start of its own unit. */
static inline bool form_is_local_reference(uint64_t form)
{
    return form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata;
}

static inline bool form_is_expression(uint64_t form)
{
    return form == DW_FORM_exprloc || form == DW_FORM_block1;
}

/* An attribute as an abbreviation declares it. */
struct attribute_spec {
    uint64_t constant; /* The value of a form that takes up no bytes. */
    uint16_t name, form;
    uint8_t storage;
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
        .storage = (uint8_t)form_storage(form, encoding),
    };
    return name || form;
}

/* The value of a block is its length; its bytes are the last ones read. */
HOT_INLINE struct value value_read(struct cursor *cursor, const struct attribute_spec *spec,
                                   struct encoding encoding)
{
    struct value value = {.number = spec->constant, .form = spec->form};
    uint32_t storage = spec->storage;
    if (__builtin_expect(storage == STORAGE_INDIRECT, false)) {
        const uint64_t form = cursor_uleb(cursor);
        value.form = (uint16_t)form;
        storage = form_storage(form, encoding);
    }
    switch (storage) {
    case STORAGE_EMPTY:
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
    case STORAGE_ULEB:
        value.number = cursor_uleb(cursor);
        break;
    case STORAGE_SLEB:
        value.number = cursor_sleb(cursor);
        break;
    case STORAGE_STRING:
        value.string = cursor_string(cursor);
        break;
    case STORAGE_BLOCK:
        value.number = cursor_uleb(cursor);
        cursor_skip(cursor, value.number);
        break;
    case STORAGE_BLOCK1:
        value.number = cursor_u8(cursor);
        cursor_skip(cursor, value.number);
        break;
    case STORAGE_BLOCK2:
        value.number = cursor_u16(cursor);
        cursor_skip(cursor, value.number);
        break;
    case STORAGE_BLOCK4:
        value.number = cursor_u32(cursor);
        cursor_skip(cursor, value.number);
        break;
    case STORAGE_ULEB_AND_4:
        value.number = cursor_uleb(cursor) << 32;
        value.number |= cursor_u32(cursor);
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
