#include "elf/relocation_list.h"

enum { SECTION_TYPE_CREL = 0x40000014 };

bool relocation_list_open(struct relocation_list *list, const struct image *image,
                          const struct image_section *section)
{
    const uint32_t type = section->header.sh_type;
    if (type != SHT_REL && type != SHT_RELA && type != SECTION_TYPE_CREL)
        return false;
    if (section->header.sh_flags & SHF_COMPRESSED)
        elf_compress(section->handle, 0, 0);
    Elf_Data *data = elf_getdata(section->handle, nullptr);
    if (!data || !data->d_buf)
        return false;
    *list =
        (struct relocation_list){{.has_addend = type == SHT_RELA}, image, data, .count = INT32_MAX};
    if (type == SECTION_TYPE_CREL) {
        const uint8_t *bytes = data->d_buf;
        list->entries = nullptr;
        list->compact = cursor_of(bytes, data->d_size, false);
        const uint64_t header = cursor_uleb(&list->compact);
        list->offset_shift = header & 3;
        list->current.has_addend = header & 4;
        list->count = header >> 3;
    }
    return true;
}

/* Each is the step to its offset, above flags that say which other differences follow. */
static bool next_compact(struct relocation_list *list)
{
    struct relocation *relocation = &list->current;
    const uint64_t step = cursor_uleb(&list->compact);
    relocation->offset += step >> (relocation->has_addend ? 3 : 2) << list->offset_shift;
    if (gelf_getclass(list->image->elf) == ELFCLASS32)
        relocation->offset &= UINT32_MAX;
    if (step & 1)
        relocation->symbol += (uint32_t)cursor_sleb(&list->compact);
    if (step & 2)
        relocation->type += (uint32_t)cursor_sleb(&list->compact);
    if (step & 4 && relocation->has_addend)
        relocation->addend += cursor_sleb(&list->compact);
    return !list->compact.failed;
}

bool relocation_list_next(struct relocation_list *list)
{
    if (list->passed == list->count)
        return false;
    const int index = (int)list->passed++;
    if (!list->entries)
        return next_compact(list);

    const bool has_addend = list->current.has_addend;
    GElf_Rela entry = {};
    GElf_Rel plain = {};
    if (has_addend ? !gelf_getrela(list->entries, index, &entry)
                   : !gelf_getrel(list->entries, index, &plain))
        return false;
    uint64_t info = entry.r_info | plain.r_info;
    /* Little-endian MIPS64 has the symbol first and the type last, which only a recent libelf
     * puts right. */
    const GElf_Ehdr *header = &list->image->header;
    if (header->e_machine == EM_MIPS && header->e_ident[EI_DATA] == ELFDATA2LSB && info >> 56)
        info = info << 32 | __builtin_bswap32((uint32_t)(info >> 32));
    list->current =
        (struct relocation){entry.r_offset | plain.r_offset, (uint64_t)entry.r_addend,
                            (uint32_t)GELF_R_SYM(info), (uint32_t)GELF_R_TYPE(info), has_addend};
    return true;
}
