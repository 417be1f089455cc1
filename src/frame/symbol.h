/* An ELF symbol. */
#pragma once

#include "frame/frame.h"

/* Of a binding. */
enum strength { STRENGTH_OTHER, STRENGTH_LOCAL, STRENGTH_WEAK, STRENGTH_GLOBAL };

struct symbol {
    uint64_t address, size;
    struct name name;
    const char *file; /* For a local symbol, the source file that the table names; or null. */
    uint8_t type;
    uint8_t strength;
    bool is_local;    /* It is in the first part of the table. */
    bool has_section; /* It is not absolute, and its section is allocated. */
    uint8_t tag;      /* That its address had in the table. */
};

struct symbol_list {
    struct symbol *items;
    size_t count;
};

/* The top byte of a pointer may be a tag. Without one, it repeats the bit below it. */
static inline uint64_t address_untagged(uint64_t address)
{
    return (uint64_t)((int64_t)(address << 8) >> 8);
}

/* Zero if it has none. */
static inline uint8_t address_tag(uint64_t address)
{
    return (uint8_t)((address ^ address_untagged(address)) >> 56);
}
