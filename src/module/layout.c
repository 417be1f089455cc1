#include "module/layout.h"

enum { LARGEST_PAGE = 64 * KIB };

void layout_read_segments(struct layout *layout, const struct image *image, struct arena *scratch)
{
    range_vector offsets = {};
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(image->elf, index, &segment); index++) {
        if (segment.p_type != PT_LOAD)
            continue;
        layout->knows_offsets |= segment.p_flags & PF_X && segment.p_filesz >= segment.p_memsz;
        const uint64_t end = segment.p_offset + segment.p_filesz;
        if (end > segment.p_offset)
            VECTOR_PUSH(layout->arena, &offsets,
                        (struct range){segment.p_offset, end, layout->segments.count});
        VECTOR_PUSH(layout->arena, &layout->segments, segment);
    }
    layout->by_offset = range_map_of(offsets.items, offsets.count);
    range_map_flatten(&layout->by_offset, layout->arena, scratch);
}

void layout_read_sections(struct layout *layout, const struct image *image, uint64_t shift,
                          struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    VECTOR(struct placed_section) sections = {};
    for (struct image_section section = {}; image_next_section(image, &section);) {
        const GElf_Shdr *header = &section.header;
        /* .tbss has an address, but takes up none. */
        if (!(header->sh_flags & SHF_ALLOC) ||
            (header->sh_flags & SHF_TLS && strcmp(section.name, ".tbss") == 0))
            continue;
        const uint64_t start = header->sh_addr + shift;
        VECTOR_PUSH(scratch, &sections,
                    (struct placed_section){start, start + header->sh_size,
                                            arena_string(layout->arena, section.name),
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

    struct placed_section *sorted =
        ARENA_ARRAY(layout->arena, struct placed_section, sections.count);
    for (uint64_t i = 0, longest = 0; i < sections.count; i++) {
        sorted[i] = sections.items[order[i].value];
        if (sorted[i].is_code && sorted[i].end - sorted[i].start > longest) {
            longest = sorted[i].end - sorted[i].start;
            VECTOR_PUSH(layout->arena, &layout->longer_code, (struct pair){longest, i});
        }
    }
    layout->sections = sorted;
    layout->section_count = sections.count;
}

const struct placed_section *layout_find(const struct layout *layout, uint64_t address)
{
    const size_t passed = COUNT_AT_MOST(layout->sections, layout->section_count, address);
    return passed && address <= layout->sections[passed - 1].end ? &layout->sections[passed - 1]
                                                                 : nullptr;
}

static const struct placed_section *next_code(const struct layout *layout, size_t *index)
{
    while (*index < layout->section_count) {
        const struct placed_section *section = &layout->sections[(*index)++];
        if (section->is_code && section->end > section->start)
            return section;
    }
    return nullptr;
}

bool layout_has_code_of(const struct layout *layout, const struct layout *other)
{
    for (size_t ours = 0, theirs = 0;;) {
        const struct placed_section *a = next_code(layout, &ours), *b = next_code(other, &theirs);
        if (!a || !b || a->start != b->start || a->end != b->end)
            return !a && !b;
    }
}

struct named_section {
    struct text name;
    const struct placed_section *section;
};

static const struct placed_section *look_up(const struct layout *layout, struct text name)
{
    const struct named_section *named = table_find_text(&layout->by_name, text_hash(name), name);
    return named ? named->section : nullptr;
}

const struct placed_section *layout_find_named(struct layout *layout, struct text name)
{
    const size_t unindexed = layout->by_name.count ? 0 : layout->section_count;
    for (const struct placed_section *next = layout->sections; next < layout->sections + unindexed;
         next++) {
        const struct text own = text_of(next->name);
        if (!look_up(layout, own))
            table_add(&layout->by_name, text_hash(own),
                      ARENA_NEW(layout->arena, struct named_section, own, next), layout->arena);
    }
    return look_up(layout, name);
}

const struct placed_section *layout_find_code_past(const struct layout *layout, uint64_t offset)
{
    const struct pair *longer = layout->longer_code.items;
    const size_t too_short = COUNT_AT_MOST(longer, layout->longer_code.count, offset);
    return too_short < layout->longer_code.count ? &layout->sections[longer[too_short].value]
                                                 : nullptr;
}

bool layout_address_of_offset(const struct layout *layout, uint64_t offset, uint64_t *address)
{
    const uint64_t found = range_map_find(&layout->by_offset, offset, &(uint64_t){UINT64_MAX});
    if (found != RANGE_NONE)
        *address =
            offset - layout->segments.items[found].p_offset + layout->segments.items[found].p_vaddr;
    return found != RANGE_NONE;
}

enum pages_fit layout_find_code_pages(const struct layout *layout, uint64_t size, uint64_t *start)
{
    enum pages_fit fit = NO_PAGES;
    for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 4) {
        for (size_t i = 0; i < layout->segments.count; i++) {
            const GElf_Phdr *segment = &layout->segments.items[i];
            const uint64_t first = segment->p_vaddr & -page;
            const uint64_t end = (segment->p_vaddr + segment->p_memsz + page - 1) & -page;
            if (!(segment->p_flags & PF_X) || (fit != NO_PAGES && end - first != size))
                continue;
            *start = first;
            if (end - first == size)
                return PAGES_FIT;
            fit = PAGES_GUESSED;
        }
    }
    return fit;
}
