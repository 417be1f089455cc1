#include "elf/relocations.h"

#include "base/memory.h"
#include "elf/relocation_list.h"
#include "elf/sections_find.h"

enum operation {
    SET, /* Without an explicit addend, that is in the field, so this is the same as the next. */
    ADD,
    SUBTRACT,
    KEEP, /* It only tells a linker that relaxes code where to adjust a difference. */
};

enum { ULEB = 0 };

struct relocation_type {
    uint16_t machine, number;
    uint8_t operation, size;
};

/* By number, from each machine's ABI, since <elf.h> lacks many. */
// clang-format off
static const struct relocation_type types[] = {
    {EM_386, 1, SET, 4},
    {EM_68K, 1, SET, 4},
    {EM_AARCH64, 257, SET, 8}, {EM_AARCH64, 258, SET, 4},
    {EM_ALPHA, 1, SET, 4}, {EM_ALPHA, 2, SET, 8},
    {EM_AMDGPU, 3, SET, 8}, {EM_AMDGPU, 6, SET, 4},
    {EM_ARCV2, 4, SET, 4},
    {EM_ARM, 2, SET, 4},
    {EM_AVR, 1, SET, 4}, {EM_AVR, 30, KEEP, 1}, {EM_AVR, 31, KEEP, 2}, {EM_AVR, 32, KEEP, 4},
    {EM_BPF, 1, SET, 8}, {EM_BPF, 2, SET, 8}, {EM_BPF, 3, SET, 4}, {EM_BPF, 10, SET, 4},
    {EM_CSKY, 1, SET, 4},
    {EM_IA_64, 0x25, SET, 4}, {EM_IA_64, 0x27, SET, 8}, {EM_IA_64, 0x65, SET, 4},
    {EM_LOONGARCH, 1, SET, 4}, {EM_LOONGARCH, 2, SET, 8},
    {EM_LOONGARCH, 47, ADD, 1}, {EM_LOONGARCH, 52, SUBTRACT, 1},
    {EM_LOONGARCH, 48, ADD, 2}, {EM_LOONGARCH, 53, SUBTRACT, 2},
    {EM_LOONGARCH, 49, ADD, 3}, {EM_LOONGARCH, 54, SUBTRACT, 3},
    {EM_LOONGARCH, 50, ADD, 4}, {EM_LOONGARCH, 55, SUBTRACT, 4},
    {EM_LOONGARCH, 51, ADD, 8}, {EM_LOONGARCH, 56, SUBTRACT, 8},
    {EM_LOONGARCH, 107, ADD, ULEB}, {EM_LOONGARCH, 108, SUBTRACT, ULEB},
    {EM_MIPS, 2, SET, 4}, {EM_MIPS, 18, SET, 8},
    {EM_MSP430, 1, SET, 4},
    {EM_PARISC, 1, SET, 4}, {EM_PARISC, 41, SET, 4}, {EM_PARISC, 80, SET, 8},
    {EM_PPC, 1, SET, 4}, {EM_PPC, 24, SET, 4},
    {EM_PPC64, 1, SET, 4}, {EM_PPC64, 24, SET, 4}, {EM_PPC64, 38, SET, 8}, {EM_PPC64, 43, SET, 8},
    {EM_QDSP6, 6, SET, 4},
    {EM_RISCV, 1, SET, 4}, {EM_RISCV, 2, SET, 8},
    {EM_RISCV, 33, ADD, 1}, {EM_RISCV, 37, SUBTRACT, 1}, {EM_RISCV, 54, SET, 1},
    {EM_RISCV, 34, ADD, 2}, {EM_RISCV, 38, SUBTRACT, 2}, {EM_RISCV, 55, SET, 2},
    {EM_RISCV, 35, ADD, 4}, {EM_RISCV, 39, SUBTRACT, 4}, {EM_RISCV, 56, SET, 4},
    {EM_RISCV, 36, ADD, 8}, {EM_RISCV, 40, SUBTRACT, 8},
    {EM_RISCV, 60, SET, ULEB}, {EM_RISCV, 61, SUBTRACT, ULEB},
    {EM_S390, 4, SET, 4}, {EM_S390, 22, SET, 8},
    {EM_SH, 1, ADD, 4},
    {EM_SPARC, 3, SET, 4}, {EM_SPARC, 23, SET, 4},
    {EM_SPARC32PLUS, 3, SET, 4}, {EM_SPARC32PLUS, 23, SET, 4},
    {EM_SPARCV9, 3, SET, 4}, {EM_SPARCV9, 23, SET, 4},
    {EM_SPARCV9, 32, SET, 8}, {EM_SPARCV9, 54, SET, 8},
    {EM_X86_64, 1, SET, 8}, {EM_X86_64, 10, SET, 4}, {EM_X86_64, 11, SET, 4},
    {EM_XTENSA, 1, ADD, 4},
    {EM_XTENSA, 17, KEEP, 1}, {EM_XTENSA, 18, KEEP, 2}, {EM_XTENSA, 19, KEEP, 4},
    {EM_XTENSA, 57, KEEP, 1}, {EM_XTENSA, 58, KEEP, 2}, {EM_XTENSA, 59, KEEP, 4},
    {EM_XTENSA, 60, KEEP, 1}, {EM_XTENSA, 61, KEEP, 2}, {EM_XTENSA, 62, KEEP, 4},
};
// clang-format on

enum { MAX_TYPE = 258 };

/* A section that symbols may be in. */
struct home {
    uint64_t address;
    bool has_variables;
};

/* One file, and the section of it that is being relocated. */
struct target {
    const struct image *image;
    const struct relocation_type *types[MAX_TYPE + 1]; /* Its machine's, by number. */
    struct home *homes;
    size_t section_count;
    Elf_Data *bytes, *symbols, *section_numbers;
};

/* A LEB128 field keeps its length, and so wraps round like any other. */
static void change_field(const struct target *target, uint64_t offset, uint8_t size,
                         enum operation operation, uint64_t value)
{
    uint8_t *const bytes = target->bytes->d_buf;
    struct cursor cursor =
        cursor_of(bytes, target->bytes->d_size, elf_is_big_endian(target->image->elf));
    cursor_skip(&cursor, offset);
    const uint64_t old = size == ULEB ? cursor_uleb(&cursor) : cursor_unsigned(&cursor, size);
    if (cursor.failed)
        return;
    value = operation == SET ? value : operation == ADD ? old + value : old - value;
    const size_t length = (size_t)(cursor.next - bytes) - offset;
    for (size_t i = 0; i < length; i++, value >>= size == ULEB ? 7 : 8) {
        if (size == ULEB)
            bytes[offset + i] = (uint8_t)((value & 0x7f) | (i + 1 < length ? 0x80 : 0));
        else
            bytes[offset + (cursor.big_endian ? length - 1 - i : i)] = (uint8_t)value;
    }
}

/* Returns false if it matters, and is not supported. */
static bool apply(const struct target *target, const struct relocation *relocation)
{
    GElf_Sym symbol;
    Elf32_Word number = 0;
    if (relocation->type == 0 || !gelf_getsymshndx(target->symbols, target->section_numbers,
                                                   (int)relocation->symbol, &symbol, &number))
        return true;
    if (symbol.st_shndx != SHN_XINDEX)
        number = symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : SHN_UNDEF;
    if (number >= target->section_count)
        return true;

    const struct relocation_type *type =
        relocation->type <= MAX_TYPE ? target->types[relocation->type] : nullptr;
    /* Variables have many kinds, as for thread-local storage, and no line of code needs them. */
    if (!type)
        return number == SHN_UNDEF || target->homes[number].has_variables;
    if (type->operation != KEEP)
        change_field(target, relocation->offset, type->size,
                     type->operation == SET && !relocation->has_addend ? ADD : type->operation,
                     target->homes[number].address + symbol.st_value + relocation->addend);
    return true;
}

/* Turns to the section that a LIST is for. Returns false if that is not one that we read. */
static bool aim(struct target *target, const GElf_Shdr *list)
{
    Elf *elf = target->image->elf;
    struct image_section section;
    if (!image_section_at(target->image, list->sh_info, &section) || !sections_include(&section))
        return false;
    if (section.header.sh_flags & SHF_COMPRESSED)
        elf_compress(section.handle, 0, 0);
    else if (section.name[1] == 'z')
        elf_compress_gnu(section.handle, 0, 0);
    Elf_Scn *symbols = elf_getscn(elf, list->sh_link);
    const int numbers = elf_scnshndx(symbols);
    target->bytes = elf_rawdata(section.handle, nullptr);
    target->symbols = elf_getdata(symbols, nullptr);
    target->section_numbers =
        numbers > 0 ? elf_getdata(elf_getscn(elf, (size_t)numbers), nullptr) : nullptr;
    return target->bytes && target->bytes->d_buf;
}

/* For the caller to free. */
static struct home *match_sections(const struct image *debug, const struct image *binary,
                                   size_t *count)
{
    elf_getshdrnum(debug->elf, count);
    struct home *homes = xcalloc(*count, sizeof *homes);
    struct image_section ours = {};
    for (struct image_section theirs = {}; image_next_section(debug, &theirs);) {
        if (!(theirs.header.sh_flags & SHF_ALLOC))
            continue;
        while (image_next_section(binary, &ours) && !(ours.header.sh_flags & SHF_ALLOC)) {
        }
        if (!ours.handle)
            break;
        homes[elf_ndxscn(theirs.handle)] =
            (struct home){ours.header.sh_addr, !(ours.header.sh_flags & SHF_EXECINSTR)};
    }
    return homes;
}

uint32_t relocations_apply(const struct image *debug, const struct image *binary)
{
    struct target target = {.image = debug};
    AUTO_FREE struct home *homes = match_sections(debug, binary, &target.section_count);
    target.homes = homes;
    for (size_t i = 0; i < countof(types); i++)
        if (types[i].machine == debug->header.e_machine)
            target.types[types[i].number] = &types[i];

    for (struct image_section section = {}; image_next_section(debug, &section);) {
        struct relocation_list list;
        if (!relocation_list_open(&list, debug, &section) || !aim(&target, &section.header))
            continue;
        while (relocation_list_next(&list))
            if (!apply(&target, &list.current))
                return list.current.type;
    }
    return 0;
}
