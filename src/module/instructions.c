#include "module/instructions.h"

#include "base/cursor.h"
#include "index/index.h"

#include <sys/param.h>

/* The code on either side of an address. */
struct code_at {
    const struct binary *binary;
    uint64_t address;
    struct text before, after;
};

/* Returns false if the file does not have the segment of the byte before ADDRESS. */
static bool find_code(const struct binary *binary, uint64_t address, struct code_at *code)
{
    const GElf_Phdr *segment = layout_code_segment(&binary->layout, address - 1);
    const struct text file = image_bytes(&binary->image);
    if (!segment || !binary->layout.knows_offsets || segment->p_offset > file.size ||
        segment->p_filesz > file.size - segment->p_offset ||
        address - segment->p_vaddr > segment->p_filesz)
        return false;
    const struct text bytes = {file.data + segment->p_offset, segment->p_filesz};
    const size_t offset = address - segment->p_vaddr;
    *code = (struct code_at){binary, address, {bytes.data, offset}, text_after(bytes, offset)};
    return true;
}

/* The little-endian number of SIZE bytes that starts so far BACK; 0 if the code does not. */
static uint32_t read_back(const struct code_at *code, size_t back, uint8_t size)
{
    const uint8_t *end = (const uint8_t *)text_end(code->before);
    struct cursor cursor = {end - MIN(back, code->before.size), end, false, false};
    return back <= code->before.size ? (uint32_t)cursor_unsigned(&cursor, size) : 0;
}

/* Whether there is code at the address plus the low BITS of DISTANCE, which are signed. */
static bool reaches_code(const struct code_at *code, uint64_t distance, uint32_t bits)
{
    const uint64_t sign = 1ULL << (bits - 1);
    return layout_code_segment(&code->binary->layout,
                               code->address + ((distance & (2 * sign - 1)) ^ sign) - sign);
}

/* The size of `call *OPERAND`, from its ModR/M and SIB bytes. Any prefix comes before that. */
static size_t x86_indirect_size(uint32_t modrm, uint32_t sib)
{
    const uint32_t mode = modrm >> 6;
    const bool has_sib = mode != 3 && (modrm & 7) == 4;
    const bool has_no_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
    return 2U + has_sib + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

static bool x86_ends_call(const struct code_at *code)
{
    uint64_t last = 0; /* Eight bytes, with the nearest on top. */
    if (code->before.size >= sizeof last)
        memcpy(&last, text_end(code->before) - sizeof last, sizeof last);
    else
        memcpy((char *)(&last + 1) - code->before.size, code->before.data, code->before.size);
    last = le64toh(last);
    if ((uint8_t)(last >> 24) == 0xe8 && reaches_code(code, last >> 32, 32))
        return true;
    const uint64_t ones = 0x0101010101010101;
    const bool may_have_ff = (~last - ones) & last & ones << 7;
    for (size_t size = 2; may_have_ff && size <= 7; size++) {
        const uint64_t call = last >> (64 - 8 * size);
        if ((call & 0x38ff) == 0x10ff &&
            x86_indirect_size((uint8_t)(call >> 8), (uint8_t)(call >> 16)) == size)
            return true;
    }
    return false;
}

static bool aarch64_ends_call(const struct code_at *code)
{
    const uint32_t word = code->address % 4 ? 0 : read_back(code, 4, 4);
    return (word & 0xfc000000) == 0x94000000 || /* bl */
           (word & 0xfffffc1f) == 0xd63f0000 || /* blr */
           (word & 0xfefff800) == 0xd63f0800;   /* blraa and its kin */
}

/* Nothing says which instruction set an address is in, so either will do. */
static bool arm_ends_call(const struct code_at *code)
{
    const uint32_t first = read_back(code, 4, 2), second = read_back(code, 2, 2);
    if (code->address % 2)
        return false;
    if ((second & 0xff87) == 0x4780 ||                               /* Thumb: blx register */
        ((first & 0xf800) == 0xf000 && (second & 0xc000) == 0xc000)) /* bl, blx */
        return true;
    const uint32_t word = code->address % 4 ? 0 : second << 16 | first;
    const bool is_direct = (word & 0x0f000000) == 0x0b000000 || word >> 25 == 0x7d; /* bl, blx */
    return (is_direct && reaches_code(code, (word + 1ULL) << 2, 26)) ||
           (word & 0x0ffffff0) == 0x012fff30 ||                          /* blx register */
           (word && (read_back(code, 8, 4) & 0x0fffffff) == 0x01a0e00f); /* mov lr, pc; a jump */
}

static bool riscv_ends_call(const struct code_at *code)
{
    const uint32_t word = read_back(code, 4, 4), half = read_back(code, 2, 2);
    const uint32_t link = word >> 7 & 31;
    const bool is_32_bit = code->binary->image.header.e_ident[EI_CLASS] == ELFCLASS32;
    return code->address % 2 == 0 &&
           (((link == 1 || link == 5) && ((word & 0x7f) == 0x6f || (word & 0x707f) == 0x67)) ||
            ((half & 0xf07f) == 0x9002 && half != 0x9002) || /* jal, jalr; c.jalr */
            (is_32_bit && (half & 0xe003) == 0x2001));       /* c.jal */
}

static typeof(x86_ends_call) *decoder_for(const GElf_Ehdr *header)
{
    switch (header->e_machine) {
    case EM_X86_64:
    case EM_386:
        return x86_ends_call;
    case EM_AARCH64:
        return aarch64_ends_call;
    case EM_ARM:
        return header->e_ident[EI_DATA] == ELFDATA2LSB || header->e_flags & EF_ARM_BE8
                   ? arm_ends_call
                   : nullptr;
    case EM_RISCV:
        return riscv_ends_call;
    default:
        return nullptr;
    }
}

enum call_end instructions_call_end(const struct binary *binary, uint64_t address)
{
    if (binary->image.header.e_type == ET_REL)
        return CALL_UNKNOWN;
    if (!layout_code_segment(&binary->layout, address - 1))
        return NOT_AFTER_CODE;
    const struct container *index = image_index(&binary->image);
    if (index)
        return !(index->flags & INDEX_HAS_CALLS)    ? CALL_UNKNOWN
               : index_call_ends_at(index, address) ? CALL_ENDS_HERE
                                                    : NO_CALL_ENDS_HERE;
    typeof(x86_ends_call) *ends_call = decoder_for(&binary->image.header);
    struct code_at code;
    if (!ends_call || !find_code(binary, address, &code))
        return CALL_UNKNOWN;
    return ends_call(&code) ? CALL_ENDS_HERE : NO_CALL_ENDS_HERE;
}

bool instructions_are_known(const struct binary *binary)
{
    return binary->layout.knows_offsets && decoder_for(&binary->image.header);
}

void instructions_list_calls(const struct binary *binary, struct range range, address_vector *calls,
                             struct arena *arena)
{
    typeof(x86_ends_call) *ends_call = decoder_for(&binary->image.header);
    struct code_at code;
    if (!ends_call || !find_code(binary, range.start + 1, &code))
        return;
    const uint64_t last = MIN(range.end, code.address + code.after.size);
    for (; code.address <= last; code.address++, code.before.size++)
        if (ends_call(&code))
            VECTOR_PUSH(arena, calls, code.address);
}

/* Each loads the number of sigreturn or rt_sigreturn, and calls the kernel. */
#define TRAMPOLINE(machine, bytes) {machine, {bytes, sizeof(bytes) - 1}}
static const struct trampoline {
    uint16_t machine;
    struct text bytes;
} trampolines[] = {
    TRAMPOLINE(EM_X86_64, "\x48\xc7\xc0\x0f\0\0\0\x0f\x05"),
    TRAMPOLINE(EM_X86_64, "\xb8\x0f\0\0\0\x0f\x05"),
    TRAMPOLINE(EM_386, "\x58\xb8\x77\0\0\0\xcd\x80"),
    TRAMPOLINE(EM_386, "\xb8\xad\0\0\0\xcd\x80"),
    TRAMPOLINE(EM_AARCH64, "\x68\x11\x80\xd2\x01\0\0\xd4"),
    TRAMPOLINE(EM_ARM, "\x77\x70\xa0\xe3\0\0\0\xef"),
    TRAMPOLINE(EM_ARM, "\xad\x70\xa0\xe3\0\0\0\xef"),
    TRAMPOLINE(EM_ARM, "\x4f\xf0\x77\x07\0\xdf"),
    TRAMPOLINE(EM_ARM, "\x4f\xf0\xad\x07\0\xdf"),
    TRAMPOLINE(EM_RISCV, "\x93\x08\xb0\x08\x73\0\0\0"),
};

uint64_t instructions_find_sigreturn(const struct binary *binary, uint64_t start, uint64_t end)
{
    struct code_at code;
    if (start >= end || !find_code(binary, start + 1, &code))
        return end;
    const char *first = code.after.data - 1;
    for (size_t i = 0; i < countof(trampolines); i++) {
        const struct text bytes = trampolines[i].bytes;
        const char *found =
            trampolines[i].machine == binary->image.header.e_machine
                ? memmem(first, MIN(code.after.size + 1, end - start - 1 + bytes.size), bytes.data,
                         bytes.size)
                : nullptr;
        end = found ? start + (uint64_t)(found - first) : end;
    }
    return end;
}
