#include "elf/sections_find.h"

/* Returns SECTION_COUNT for a section that we do not read. */
static enum section_id identify(const struct image_section *section, bool split)
{
    struct text name = text_of(section->name);
    /* Members of a group hold type units. */
    if (section->header.sh_type == SHT_NOBITS || section->header.sh_size == 0 ||
        section->header.sh_flags & SHF_GROUP ||
        !(text_take(&name, TEXT(".z")) || text_take(&name, TEXT("."))) ||
        !text_starts_with(name, TEXT("debug_")))
        return SECTION_COUNT;
    const bool is_split = text_drop(&name, TEXT(".dwo"));
    enum section_id id = 0;
    while (id < SECTION_COUNT && !text_equals(name, text_of(section_name(id) + 1)))
        id++;
    return is_split == split || id == SECTION_CU_INDEX ? id : SECTION_COUNT;
}

bool sections_include(const struct image_section *section)
{
    return identify(section, false) != SECTION_COUNT;
}

bool sections_exist(const struct image *image)
{
    for (struct image_section section = {}; image_next_section(image, &section);)
        if (identify(&section, false) == SECTION_INFO)
            return true;
    return false;
}

struct sections *sections_of(const struct image *image, bool split, struct arena *arena)
{
    struct sections *sections = sections_create(image->path, elf_is_big_endian(image->elf), arena);
    sections->is_mapped = image->is_mapped;
    /* The last of a name wins: in a .dwo file GCC puts each type unit in a section
     * of its own, before the one that holds the code. */
    struct image_section last[SECTION_COUNT + 1] = {};
    for (struct image_section found = {}; image_next_section(image, &found);)
        last[identify(&found, split)] = found;

    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        struct packed packed;
        if (last[id].handle && !(sections->all[id].problem = packed_read(
                                     &packed, image->elf, last[id].handle, last[id].name)))
            sections_add(sections, id, packed, arena);
    }
    return sections;
}
