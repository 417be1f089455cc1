#include "module/layout.h"

#include "base/sort.h"

struct layout_table layout_read(const struct image *image, uint64_t shift, struct arena *home,
                                struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    VECTOR(struct placed_section) sections = {0};
    for (struct image_section section = {0}; image_next_section(image, &section);) {
        const GElf_Shdr *header = &section.header;
        /* .tbss has an address, but takes up none. */
        if (!(header->sh_flags & SHF_ALLOC) ||
            (header->sh_flags & SHF_TLS && strcmp(section.name, ".tbss") == 0))
            continue;
        const uint64_t start = header->sh_addr + shift;
        VECTOR_PUSH(scratch, &sections,
                    (struct placed_section){start, start + header->sh_size, section.name,
                                            (header->sh_flags & SHF_EXECINSTR) != 0});
    }

    /* By start, and then by end. */
    struct pair *order = ARENA_ARRAY(scratch, struct pair, sections.count);
    for (size_t i = 0; i < sections.count; i++)
        order[i] = (struct pair){sections.items[i].end, i};
    sort_pairs(order, sections.count, scratch);
    for (size_t i = 0; i < sections.count; i++)
        order[i].key = sections.items[order[i].value].start;
    sort_pairs(order, sections.count, scratch);

    struct placed_section *sorted = ARENA_ARRAY(home, struct placed_section, sections.count);
    for (size_t i = 0; i < sections.count; i++)
        sorted[i] = sections.items[order[i].value];
    return (struct layout_table){sorted, sections.count};
}

const struct placed_section *layout_find(const struct layout_table *layout, uint64_t address)
{
    const size_t passed = COUNT_AT_MOST(layout->sections, layout->count, address);
    return passed && address <= layout->sections[passed - 1].end ? &layout->sections[passed - 1]
                                                                 : NULL;
}

const struct placed_section *layout_find_named(const struct layout_table *layout, struct text name)
{
    for (size_t i = 0; i < layout->count; i++)
        if (text_equals(text_of(layout->sections[i].name), name))
            return &layout->sections[i];
    return NULL;
}
