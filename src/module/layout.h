/* Where a module's allocated sections lie. */
#pragma once

#include "base/arena.h"
#include "elf/image.h"

struct placed_section {
    uint64_t start, end;
    const char *name;
    bool is_code;
};

struct layout_table {
    const struct placed_section *sections; /* In order of address. */
    size_t count;
};

/* The sections of IMAGE, with SHIFT added to their addresses. */
struct layout_table layout_read(const struct image *image, uint64_t shift, struct arena *home,
                                struct arena *scratch);

/* The section at ADDRESS, or NULL. Its end counts as inside, unless another starts there. */
const struct placed_section *layout_find(const struct layout_table *layout, uint64_t address);

/* The first section called NAME, or NULL. */
const struct placed_section *layout_find_named(const struct layout_table *layout, struct text name);
