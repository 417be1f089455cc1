#include "module/skeleton.h"

#include "base/buffer.h"
#include "base/console.h"

#include <sys/mman.h>
#include <unistd.h>

static void add_section(Elf *elf, GElf_Shdr header, const char *name, struct buffer *names,
                        Elf_Data contents)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    if (!data)
        fatal("out of memory");
    header.sh_name = (uint32_t)names->count;
    buffer_add(names, (struct text){name, strlen(name) + 1});
    gelf_update_shdr(section, &header);
    contents.d_version = EV_CURRENT;
    contents.d_align = header.sh_addralign;
    *data = header.sh_type == SHT_STRTAB
                ? (Elf_Data){names->items, ELF_T_BYTE, EV_CURRENT, names->count, 0, 1}
                : contents;
}

static Elf_Data note_of(struct text build_id, struct arena *arena)
{
    struct buffer note = {.arena = arena};
    const GElf_Nhdr header = {sizeof ELF_NOTE_GNU, (uint32_t)build_id.size, NT_GNU_BUILD_ID};
    buffer_add(&note, TEXT_OF_OBJECT(header));
    buffer_add(&note, TEXT_OF_OBJECT(ELF_NOTE_GNU));
    buffer_add(&note, build_id);
    buffer_add(&note, (struct text){"\0\0\0", -build_id.size % 4});
    return (Elf_Data){note.items, ELF_T_NHDR, .d_size = note.count};
}

static void add_sections(Elf *elf, const struct layout *layout, struct text build_id,
                         struct arena *arena)
{
    struct buffer names = {.arena = arena};
    buffer_add_char(&names, '\0');
    for (size_t i = 0; i < layout->section_count; i++) {
        const struct placed_section *section = &layout->sections[i];
        add_section(elf,
                    (GElf_Shdr){.sh_type = SHT_NOBITS,
                                .sh_flags = SHF_ALLOC | (section->is_code ? SHF_EXECINSTR : 0),
                                .sh_addr = section->start,
                                .sh_addralign = 1},
                    section->name, &names, (Elf_Data){.d_size = section->end - section->start});
    }
    if (build_id.size)
        add_section(elf, (GElf_Shdr){.sh_type = SHT_NOTE, .sh_addralign = 4}, ".note", &names,
                    note_of(build_id, arena));
    add_section(elf, (GElf_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1}, ".shstrtab", &names,
                (Elf_Data){});
}

/* A module without segments gets one, for its extent. */
static void add_segments(Elf *elf, const struct layout *layout, const struct module_facts *facts)
{
    GElf_Phdr whole = {
        .p_type = PT_LOAD, .p_vaddr = facts->low, .p_memsz = facts->high - facts->low};
    const size_t count = layout->segments.count;
    gelf_newphdr(elf, count ?: 1);
    for (size_t i = 0; i < (count ?: 1); i++)
        gelf_update_phdr(elf, (int)i, count ? &layout->segments.items[i] : &whole);
}

struct text skeleton_make(const struct binary *binary, const struct module_facts *facts,
                          struct arena *arena)
{
    /* libelf writes only to a descriptor. */
    const int descriptor = memfd_create("skeleton", MFD_CLOEXEC);
    Elf *elf = elf_begin(descriptor, ELF_C_WRITE, nullptr);
    GElf_Ehdr header = binary->image.header;
    gelf_newehdr(elf, header.e_ident[EI_CLASS]);
    header.e_phoff = header.e_shoff = header.e_phnum = header.e_shnum = 0;
    size_t count = 0;
    gelf_update_ehdr(elf, &header);
    add_sections(elf, &binary->layout, facts->build_id, arena);
    add_segments(elf, &binary->layout, facts);

    /* Past some 65,000 sections, the number of the last is kept in the header of the first. */
    elf_getshdrnum(elf, &count);
    gelf_getehdr(elf, &header);
    header.e_shstrndx = count - 1 < SHN_LORESERVE ? (uint16_t)(count - 1) : SHN_XINDEX;
    gelf_update_ehdr(elf, &header);
    if (header.e_shstrndx == SHN_XINDEX)
        gelf_update_shdr(elf_getscn(elf, 0), &(GElf_Shdr){.sh_link = (uint32_t)count - 1});

    const int64_t size = elf_update(elf, ELF_C_WRITE);
    char *bytes = size > 0 ? arena_allocate(arena, (size_t)size) : nullptr;
    if (!bytes || pread(descriptor, bytes, (size_t)size, 0) != size)
        fatal("%s: cannot copy its headers: %s", facts->path, elf_errmsg(-1));
    elf_end(elf);
    close(descriptor);
    return (struct text){bytes, (size_t)size};
}
