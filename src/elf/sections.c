#include "elf/sections.h"

const char *section_name(enum section_id id)
{
    static const char *const names[SECTION_COUNT] = {
        [SECTION_INFO] = ".debug_info",
        [SECTION_ABBREV] = ".debug_abbrev",
        [SECTION_ADDR] = ".debug_addr",
        [SECTION_ARANGES] = ".debug_aranges",
        [SECTION_CU_INDEX] = ".debug_cu_index",
        [SECTION_LINE] = ".debug_line",
        [SECTION_LINE_STR] = ".debug_line_str",
        [SECTION_RANGES] = ".debug_ranges",
        [SECTION_RNGLISTS] = ".debug_rnglists",
        [SECTION_STR] = ".debug_str",
        [SECTION_STR_OFFSETS] = ".debug_str_offsets",
    };
    return names[id];
}

struct sections *sections_create(const char *path, bool big_endian, struct arena *arena)
{
    return ARENA_NEW(arena, struct sections, .path = path, .big_endian = big_endian,
                     .lock = PTHREAD_MUTEX_INITIALIZER, .advanced = PTHREAD_COND_INITIALIZER);
}

void sections_add(struct sections *sections, enum section_id id, struct packed packed,
                  struct arena *arena)
{
    struct section *section = &sections->all[id];
    *section =
        (struct section){.data = packed.data, .size = packed.inflated_size, .packed = packed};
    if (packed.codec != CODEC_NONE) {
        uint8_t *data = arena_allocate(arena, section->size + 1);
        data[section->size] = '\0'; /* Ends the last string, whatever the stream holds. */
        section->data = data;
        return;
    }
    if (id == SECTION_STR || id == SECTION_LINE_STR)
        while (section->size && section->data[section->size - 1] != '\0')
            section->size--;
    section->ready = section->size;
}

bool sections_add_part(struct sections *sections, const struct sections *whole, enum section_id id,
                       uint64_t offset, uint64_t size)
{
    const struct section *section = &whole->all[id];
    if (offset > section->size || size > section->size - offset)
        return false;
    if (size)
        sections_add(sections, id, (struct packed){CODEC_NONE, section->data + offset, size, size},
                     nullptr);
    return true;
}
