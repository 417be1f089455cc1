/* An ELF symbol. */
#pragma once

#include "frame/frame.h"

struct symbol {
    struct name name;
    uint64_t address, size;
    const char *file; /* For a local symbol, the source file that the table names; or NULL. */
    uint8_t type;
    uint8_t strength; /* Of its binding. */
    bool is_local;    /* It is in the first part of the table. */
    bool has_section; /* It is not absolute, and its section is allocated. */
};
