#include "module/signals.h"

#include "index/index.h"

#include <sys/param.h>

/* Sets *END to an address up to which the answer holds. */
static bool is_marked(struct binary *binary, uint64_t address, uint64_t *end)
{
    if (!binary->call_frames && !binary->relocator)
        binary->call_frames = dwarf_getcfi_elf(binary->image.elf);
    AUTO_FREE Dwarf_Frame *frame = nullptr;
    bool is_signal = false;
    Dwarf_Addr row_end = 0;
    if (binary->call_frames && dwarf_cfi_addrframe(binary->call_frames, address, &frame) == 0)
        dwarf_frame_info(frame, nullptr, &row_end, &is_signal);
    *end = MAX(row_end, address + 1);
    return is_signal;
}

bool signals_return_to(struct binary *binary, uint64_t address)
{
    const struct container *index = image_index(&binary->image);
    if (index)
        return index_returns_from_signal(index, address);
    return instructions_find_sigreturn(binary, address, address + 1) == address ||
           is_marked(binary, address, &(uint64_t){});
}

/* Few files have any, and only those need be gone through. */
static bool has_marks(const struct image *image)
{
    struct image_section section;
    Elf_Data *data = image_find_section(image, ".eh_frame", &section)
                         ? elf_rawdata(section.handle, nullptr)
                         : nullptr;
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0;
         data && data->d_buf &&
         dwarf_next_cfi(image->header.e_ident, data, true, offset, &offset, &entry) == 0;)
        if (dwarf_cfi_cie_p(&entry) && strchr(entry.cie.augmentation, 'S'))
            return true;
    return false;
}

void signals_list_edges(struct binary *binary, address_vector *edges, struct arena *home,
                        struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    range_vector ranges = {};
    const bool may_be_marked = has_marks(&binary->image);
    for (size_t i = 0; i < binary->layout.section_count; i++) {
        const struct placed_section *section = &binary->layout.sections[i];
        if (!section->is_code || instructions_call_end(binary, section->end) == NOT_AFTER_CODE)
            continue;
        for (uint64_t at = section->start;
             (at = instructions_find_sigreturn(binary, at, section->end)) < section->end; at++)
            VECTOR_PUSH(scratch, &ranges, (struct range){at, at + 1, 0});
        /* glibc's mark starts a byte early. */
        for (uint64_t at = section->start - (section->start > 0), end = 0;
             may_be_marked && at < section->end; at = end)
            if (is_marked(binary, at, &end))
                VECTOR_PUSH(scratch, &ranges, (struct range){at, end, 0});
    }
    struct range_map map = range_map_of(ranges.items, ranges.count);
    range_map_flatten(&map, home, scratch);
    for (size_t i = 0; i < map.count; i++)
        VECTOR_PUSH(home, edges, map.flat[i].key);
}
