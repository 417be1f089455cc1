/* What a module's main file says of it. */
#pragma once

#include "base/file.h"

struct module_facts {
    const char *path;
    struct file_stamp stamp;
    struct text build_id;             /* In bytes; empty if it has none. */
    uint16_t type, machine;           /* ET_DYN and EM_X86_64, say. */
    uint32_t address_width;           /* In hex digits. */
    uint64_t low, high;               /* See image_extent. */
    bool has_dwarf, has_symbol_table; /* In its main file, or in what that is an index of. */
    uint64_t entry;
    bool is_index;
};
