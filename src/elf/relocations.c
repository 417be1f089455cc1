#include "elf/relocations.h"

#include "base/cursor.h"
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
    {EM_AARCH64, 257, SET, 8}, {EM_AARCH64, 258, SET, 4},
    {EM_AMDGPU, 3, SET, 8}, {EM_AMDGPU, 6, SET, 4},
    {EM_ARM, 2, SET, 4},
    {EM_AVR, 1, SET, 4}, {EM_AVR, 30, KEEP, 1}, {EM_AVR, 31, KEEP, 2}, {EM_AVR, 32, KEEP, 4},
    {EM_BPF, 1, SET, 8}, {EM_BPF, 2, SET, 8}, {EM_BPF, 3, SET, 4}, {EM_BPF, 10, SET, 4},
    {EM_LOONGARCH, 1, SET, 4}, {EM_LOONGARCH, 2, SET, 8},
    {EM_LOONGARCH, 47, ADD, 1}, {EM_LOONGARCH, 52, SUBTRACT, 1},
    {EM_LOONGARCH, 48, ADD, 2}, {EM_LOONGARCH, 53, SUBTRACT, 2},
    {EM_LOONGARCH, 49, ADD, 3}, {EM_LOONGARCH, 54, SUBTRACT, 3},
    {EM_LOONGARCH, 50, ADD, 4}, {EM_LOONGARCH, 55, SUBTRACT, 4},
    {EM_LOONGARCH, 51, ADD, 8}, {EM_LOONGARCH, 56, SUBTRACT, 8},
    {EM_LOONGARCH, 107, ADD, ULEB}, {EM_LOONGARCH, 108, SUBTRACT, ULEB},
    {EM_MIPS, 2, SET, 4}, {EM_MIPS, 18, SET, 8},
    {EM_MSP430, 1, SET, 4},
    {EM_PPC, 1, SET, 4}, {EM_PPC64, 1, SET, 4}, {EM_PPC64, 38, SET, 8},
    {EM_QDSP6, 6, SET, 4},
    {EM_RISCV, 1, SET, 4}, {EM_RISCV, 2, SET, 8},
    {EM_RISCV, 33, ADD, 1}, {EM_RISCV, 37, SUBTRACT, 1}, {EM_RISCV, 54, SET, 1},
    {EM_RISCV, 34, ADD, 2}, {EM_RISCV, 38, SUBTRACT, 2}, {EM_RISCV, 55, SET, 2},
    {EM_RISCV, 35, ADD, 4}, {EM_RISCV, 39, SUBTRACT, 4}, {EM_RISCV, 56, SET, 4},
    {EM_RISCV, 36, ADD, 8}, {EM_RISCV, 40, SUBTRACT, 8},
    {EM_RISCV, 60, SET, ULEB}, {EM_RISCV, 61, SUBTRACT, ULEB},
    {EM_S390, 4, SET, 4}, {EM_S390, 22, SET, 8},
    {EM_X86_64, 1, SET, 8}, {EM_X86_64, 10, SET, 4},
    {EM_XTENSA, 1, ADD, 4},
    {EM_XTENSA, 17, KEEP, 1}, {EM_XTENSA, 18, KEEP, 2}, {EM_XTENSA, 19, KEEP, 4},
    {EM_XTENSA, 57, KEEP, 1}, {EM_XTENSA, 58, KEEP, 2}, {EM_XTENSA, 59, KEEP, 4},
    {EM_XTENSA, 60, KEEP, 1}, {EM_XTENSA, 61, KEEP, 2}, {EM_XTENSA, 62, KEEP, 4},
};
// clang-format on

static const struct relocation_type *find_type(uint16_t machine, uint32_t number)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i].machine == machine && types[i].number == number)
            return &types[i];
    return NULL;
}

/* One section, while its relocations are being applied. */
struct target {
    const struct image *image;
    const uint64_t *addresses;
    Elf_Data *bytes, *symbols, *section_numbers;
};

/* A LEB128 field keeps its length, and so wraps round like any other. */
static void change_field(const struct target *target, uint64_t offset, uint8_t size,
                         enum operation operation, uint64_t value)
{
    uint8_t *const bytes = target->bytes->d_buf;
    struct cursor cursor = {bytes, bytes + target->bytes->d_size,
                            target->image->header.e_ident[EI_DATA] == ELFDATA2MSB, false};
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
    GElf_Shdr section;
    if (relocation->type == 0 || !gelf_getsymshndx(target->symbols, target->section_numbers,
                                                   (int)relocation->symbol, &symbol, &number))
        return true;
    if (symbol.st_shndx != SHN_XINDEX)
        number = symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : SHN_UNDEF;
    if (!gelf_getshdr(elf_getscn(target->image->elf, number), &section))
        return true;

    const struct relocation_type *type =
        find_type(target->image->header.e_machine, relocation->type);
    /* Variables have many kinds, as for thread-local storage, and no line of code needs them. */
    if (!type)
        return number == SHN_UNDEF || (section.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
    if (type->operation != KEEP)
        change_field(target, relocation->offset, type->size,
                     type->operation == SET && !relocation->has_addend ? ADD : type->operation,
                     target->addresses[number] + symbol.st_value + relocation->addend);
    return true;
}

static struct target target_of(const struct image *image, const GElf_Shdr *header,
                               const uint64_t *addresses)
{
    struct image_section section;
    if (!image_section_at(image, header->sh_info, &section) || !sections_include(&section))
        return (struct target){0};
    Elf_Scn *symbols = elf_getscn(image->elf, header->sh_link);
    const int numbers = elf_scnshndx(symbols);
    return (struct target){
        image, addresses, elf_rawdata(section.handle, NULL), elf_getdata(symbols, NULL),
        numbers > 0 ? elf_getdata(elf_getscn(image->elf, (size_t)numbers), NULL) : NULL};
}

bool relocations_finish(const struct image *image, const uint64_t *addresses, uint32_t *type)
{
    for (struct image_section section = {0}; image_next_section(image, &section);) {
        struct relocation_list list;
        if (!relocation_list_open(&list, image, &section))
            continue;
        const struct target target = target_of(image, &section.header, addresses);
        while (target.bytes && target.bytes->d_buf && relocation_list_next(&list)) {
            *type = list.current.type;
            if (!apply(&target, &list.current))
                return false;
        }
    }
    return true;
}
