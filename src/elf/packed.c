#include "elf/packed.h"

#include "base/cursor.h"
#include "base/memory.h"
#include "elf/image.h"

#include <sys/param.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* A section need not be in memory all at once, so any size will do that is a likely one for its
 * stream. Only zstd can pack better than deflate's best, and then it must fit. */
static uint64_t inflated_size_limit(const struct packed *packed)
{
    const uint64_t best_of_deflate = 1032, best_of_zstd = 32768;
    const uint64_t unlikely =
        packed->codec == CODEC_ZSTD ? MIN(packed->size * best_of_zstd, memory_limit()) : 0;
    return MIN(MAX(packed->size * best_of_deflate, unlikely), 64ULL * KIB * MIB);
}

/* gelf_getchdr would copy the whole section if it is not aligned, as lld leaves it. */
static const char *read_elf_header(struct packed *packed, struct cursor *cursor, Elf *elf)
{
    const uint64_t word = gelf_getclass(elf) == ELFCLASS64 ? 8 : 4;
    const uint32_t type = cursor_u32(cursor);
    cursor_skip(cursor, word - 4);
    packed->inflated_size = cursor_unsigned(cursor, word);
    cursor_skip(cursor, word);
    if (type != ELFCOMPRESS_ZLIB && type != ELFCOMPRESS_ZSTD)
        return "unknown compression";
    packed->codec = type == ELFCOMPRESS_ZLIB ? CODEC_ZLIB : CODEC_ZSTD;
    return nullptr;
}

const char *packed_read(struct packed *packed, Elf *elf, Elf_Scn *section, const char *name)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(section, nullptr);
    if (!data || !data->d_buf || !gelf_getshdr(section, &header))
        return "lies outside the file";
    struct cursor cursor = cursor_of(data->d_buf, data->d_size, elf_is_big_endian(elf));
    *packed = (struct packed){.inflated_size = data->d_size};

    if (header.sh_flags & SHF_COMPRESSED) {
        const char *problem = read_elf_header(packed, &cursor, elf);
        if (problem)
            return problem;
    } else if (strncmp(name, ".z", 2) == 0 && data->d_size >= 4 &&
               memcmp(data->d_buf, "ZLIB", 4) == 0) {
        cursor.big_endian = true;
        cursor_skip(&cursor, 4);
        packed->inflated_size = cursor_u64(&cursor);
        packed->codec = CODEC_ZLIB;
    }
    packed->data = cursor.next;
    packed->size = cursor_left(&cursor);
    if (cursor.failed)
        return "short compression header";
    if (packed->inflated_size > inflated_size_limit(packed))
        return "claims to inflate past the limit";
    return nullptr;
}
