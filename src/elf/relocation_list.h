/* Stepping through a section of relocations, in any of the three encodings: REL, RELA and CREL. */
#pragma once

#include "base/cursor.h"
#include "elf/image.h"

struct relocation {
    uint64_t offset, addend;
    uint32_t symbol, type;
    bool has_addend;
};

struct relocation_list {
    struct relocation current;

    const struct image *image;
    Elf_Data *entries; /* Null for CREL, which has the next two. */
    struct cursor compact;
    uint8_t offset_shift;
    uint64_t passed, count;
};

/* Returns false if SECTION is no such section. */
bool relocation_list_open(struct relocation_list *list, const struct image *image,
                          const struct image_section *section);

/* Sets `current` to the next. Returns false after the last. */
bool relocation_list_next(struct relocation_list *list);
