#include "module/stubs.h"

#include "elf/relocation_list.h"

#include <sys/param.h>

/* One section of stubs. */
struct plt {
    const struct image *image;
    uint64_t address;
    struct cursor bytes;
    uint64_t got; /* What %ebx holds on i386. */
};

/* What jumps through SLOT, which is zero for nothing. It may be shorter than SIZE. */
struct stub {
    uint64_t slot, offset, size;
};

/* Zero outside the section. */
static uint64_t peek(const struct plt *plt, uint64_t offset, uint8_t size)
{
    struct cursor cursor = plt->bytes;
    cursor_skip(&cursor, offset);
    return cursor_unsigned(&cursor, size);
}

static uint64_t extend_sign(uint64_t value, uint32_t bits)
{
    return (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
}

/* Each of these reads the instructions at an OFFSET. */

static struct stub x86_stub(const struct plt *plt, uint64_t offset)
{
    const uint64_t jump = peek(plt, offset, 2), operand = peek(plt, offset + 2, 4);
    const bool is_64_bit = plt->image->header.e_machine == EM_X86_64;
    const uint64_t slot = jump == 0x25ff && is_64_bit
                              ? plt->address + offset + 6 + extend_sign(operand, 32)
                          : jump == 0x25ff               ? operand
                          : jump == 0xa3ff && !is_64_bit ? (uint32_t)(plt->got + operand)
                                                         : 0;
    const bool has_endbr = peek(plt, offset & ~15ULL, 3) == 0x1e0ff3;
    return (struct stub){slot, offset & (has_endbr ? ~15ULL : ~7ULL), 16};
}

static struct stub aarch64_stub(const struct plt *plt, uint64_t offset)
{
    const uint64_t adrp = peek(plt, offset, 4), load = peek(plt, offset + 4, 4);
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return (struct stub){};
    const uint64_t pages = extend_sign((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
    const bool has_bti = peek(plt, offset - 4, 4) == 0xd503245f;
    return (struct stub){((plt->address + offset) & ~(uint64_t)IN_PAGE) + (pages << 12) +
                             (load >> 10 & 0xfff) * 8,
                         has_bti ? offset - 4 : offset, 24};
}

/* Additions to pc, and a load. lld may instead have the distance in a word after them. */
static struct stub arm_stub(const struct plt *plt, uint64_t offset)
{
    if (peek(plt, offset, 4) == 0xe59fc004 && peek(plt, offset + 4, 4) == 0xe08cc00f)
        return (struct stub){(uint32_t)(plt->address + offset + 12 + peek(plt, offset + 12, 4)),
                             offset, 16};
    uint32_t slot = (uint32_t)(plt->address + offset + 8);
    for (uint64_t size = 0; size < 16; size += 4) {
        const uint32_t word = (uint32_t)peek(plt, offset + size, 4);
        const uint64_t thumb_entry = peek(plt, offset - 4, 2) == 0x4778 ? 4 : 0;
        if (size && word >> 12 == 0xe5bcf)
            return (struct stub){slot + (word & 0xfff), offset - thumb_entry, 20};
        if (word >> 12 != (size ? 0xe28cc : 0xe28fc))
            break;
        slot += (uint32_t)((word & 0xff) * 0x100000001ULL >> (word >> 7 & 30));
    }
    return (struct stub){};
}

static struct stub riscv_stub(const struct plt *plt, uint64_t offset)
{
    const uint64_t auipc = peek(plt, offset, 4), load = peek(plt, offset + 4, 4);
    if ((auipc & 0xfff) != 0xe17 || (load & 0xfefff) != 0xe2e03)
        return (struct stub){};
    return (struct stub){plt->address + offset + extend_sign(auipc & ~0xfffULL, 32) +
                             extend_sign(load >> 20, 12),
                         offset & ~15ULL, 16};
}

static struct stub s390_stub(const struct plt *plt, uint64_t offset)
{
    const uint64_t slot = plt->address + offset + 2 * extend_sign(peek(plt, offset + 2, 4), 32);
    return (struct stub){peek(plt, offset, 2) == 0xc010 ? slot : 0, offset, 32};
}

static struct stub stub_at(const struct plt *plt, uint64_t offset)
{
    switch (plt->image->header.e_machine) {
    case EM_X86_64:
    case EM_386:
        return x86_stub(plt, offset);
    case EM_AARCH64:
        return offset % 4 ? (struct stub){} : aarch64_stub(plt, offset);
    case EM_ARM:
        return offset % 4 ? (struct stub){} : arm_stub(plt, offset);
    case EM_RISCV:
        return offset % 4 ? (struct stub){} : riscv_stub(plt, offset);
    case EM_S390:
        return offset % 2 ? (struct stub){} : s390_stub(plt, offset);
    default:
        return (struct stub){};
    }
}

static const char *target_of(const struct image *image, const GElf_Shdr *list,
                             const struct relocation *relocation, const struct symbols *symbols)
{
    if (relocation->symbol == 0) {
        const struct symbol *function = symbols_find_indirect(symbols, relocation->addend);
        return function && relocation->has_addend ? function->name.text : nullptr;
    }
    struct image_section table;
    GElf_Sym symbol;
    return image_section_at(image, list->sh_link, &table) &&
                   gelf_getsym(elf_getdata(table.handle, nullptr), (int)relocation->symbol, &symbol)
               ? elf_strptr(image->elf, table.header.sh_link, symbol.st_name)
               : nullptr;
}

/* SLOTS are sorted, and each has the index of one of the STUBS. */
static void name_stubs(const struct image *image, const struct pair *slots, size_t count,
                       struct symbol *stubs, const struct symbols *symbols, struct arena *home)
{
    for (struct image_section section = {}; image_next_section(image, &section);) {
        struct relocation_list list;
        if (!(section.header.sh_flags & SHF_ALLOC) || !relocation_list_open(&list, image, &section))
            continue;
        while (relocation_list_next(&list)) {
            for (size_t i = COUNT_BELOW(slots, count, list.current.offset);
                 i < count && slots[i].key == list.current.offset; i++) {
                const char *target = target_of(image, &section.header, &list.current, symbols);
                AUTO_FREE char *name =
                    target && *target ? string_format("%.*s@plt", (int)strcspn(target, "@"), target)
                                      : nullptr;
                stubs[slots[i].value].name.text = name ? arena_string(home, name) : nullptr;
            }
        }
    }
}

bool stubs_are_in(const struct placed_section *section)
{
    return section && section->is_code &&
           (strncmp(section->name, ".plt", 4) == 0 || strcmp(section->name, ".iplt") == 0);
}

static struct plt plt_of(const struct image *image, const struct placed_section *section)
{
    const struct text bytes = image_section_bytes(image, section->name);
    struct image_section got;
    const bool has_got =
        image_find_section(image, ".got.plt", &got) || image_find_section(image, ".got", &got);
    return (struct plt){image, section->start,
                        cursor_of(bytes.data, bytes.size, image->header.e_machine == EM_S390),
                        has_got ? got.header.sh_addr : 0};
}

struct symbol_list stubs_read(const struct binary *binary, const struct symbols *symbols,
                              struct arena *home, struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    VECTOR(struct symbol) stubs = {};
    VECTOR(struct pair) slots = {};
    for (size_t i = 0; i < binary->layout.section_count; i++) {
        const struct placed_section *section = &binary->layout.sections[i];
        const struct plt plt =
            stubs_are_in(section) ? plt_of(&binary->image, section) : (struct plt){};
        for (uint64_t offset = 0; offset < cursor_left(&plt.bytes); offset++) {
            const struct stub stub = stub_at(&plt, offset);
            if (!stub.slot)
                continue;
            VECTOR_PUSH(scratch, &slots, (struct pair){stub.slot, stubs.count});
            VECTOR_PUSH(
                scratch, &stubs,
                (struct symbol){.address = plt.address + stub.offset,
                                .size = MIN(stub.size, cursor_left(&plt.bytes) - stub.offset),
                                .type = STT_FUNC,
                                .has_section = true});
        }
    }
    sort_pairs(slots.items, slots.count, scratch);
    name_stubs(&binary->image, slots.items, slots.count, stubs.items, symbols, home);

    struct symbol_list named = {ARENA_ARRAY(home, struct symbol, stubs.count), 0};
    for (size_t i = 0; i < stubs.count; i++)
        if (stubs.items[i].name.text)
            named.items[named.count++] = stubs.items[i];
    return named;
}

struct symbol *stubs_find(struct symbol_list stubs, uint64_t address)
{
    const size_t passed = COUNT_AT_MOST(stubs.items, stubs.count, address);
    struct symbol *stub = passed ? &stubs.items[passed - 1] : nullptr;
    return stub && address - stub->address < stub->size ? stub : nullptr;
}
