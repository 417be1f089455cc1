/* Where the parts of a binary lie, and the addresses that offsets come to. */
#pragma once

#include "base/range_map.h"
#include "base/table.h"
#include "elf/image.h"

struct placed_section {
    uint64_t start, end;
    const char *name;
    bool is_code;
};

struct layout {
    struct arena *arena;

    const struct placed_section *sections; /* The allocated ones, in order of address. */
    size_t section_count;
    struct table by_name;            /* Empty until it is needed. */
    VECTOR(struct pair) longer_code; /* By size, each code section that is the longest so far. */

    VECTOR(GElf_Phdr) segments; /* The loadable ones. */
    struct range_map by_offset;
    bool knows_offsets; /* A debug file does not know where in the binary its code was. */
};

/* Each fills in its part of a LAYOUT that has an arena. SHIFT is added to the sections' addresses.
 */
void layout_read_segments(struct layout *layout, const struct image *image, struct arena *scratch);
void layout_read_sections(struct layout *layout, const struct image *image, uint64_t shift,
                          struct arena *scratch);

/* The section at ADDRESS, or null. Its end counts as inside, unless another starts there. */
const struct placed_section *layout_find(const struct layout *layout, uint64_t address);

static inline bool layout_has_code_at(const struct layout *layout, uint64_t address)
{
    const struct placed_section *section = layout_find(layout, address);
    return section && section->is_code;
}

/* The segment of code at ADDRESS, or null. */
static inline const GElf_Phdr *layout_code_segment(const struct layout *layout, uint64_t address)
{
    for (size_t i = 0; i < layout->segments.count; i++) {
        const GElf_Phdr *segment = &layout->segments.items[i];
        if (segment->p_flags & PF_X && address - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return nullptr;
}

/* Whether the two have the same code in the same places. */
bool layout_has_code_of(const struct layout *layout, const struct layout *other);

/* The first section called NAME, or null. Only for the main thread. */
const struct placed_section *layout_find_named(struct layout *layout, struct text name);

/* The first code section that is longer than OFFSET, or null. */
const struct placed_section *layout_find_code_past(const struct layout *layout, uint64_t offset);

/* Converts an offset in the file. Returns false if no segment loads it. */
bool layout_address_of_offset(const struct layout *layout, uint64_t offset, uint64_t *address);

enum pages_fit { NO_PAGES, PAGES_GUESSED, PAGES_FIT };

/* Where the pages of the executable segment start that take up SIZE bytes; failing that, of the
 * first. */
enum pages_fit layout_find_code_pages(const struct layout *layout, uint64_t size, uint64_t *start);
