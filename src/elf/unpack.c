#include "elf/unpack.h"

#include "base/memory.h"
#include "elf/inflater.h"

#include <ar.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

static bool put(int copy, const void *bytes, size_t size, uint64_t offset)
{
    return pwrite(copy, bytes, size, (off_t)offset) == (ssize_t)size;
}

static int keep_if(bool sound, int copy)
{
    if (!sound && copy >= 0)
        close(copy);
    return sound ? copy : -1;
}

static bool is_zstd(int descriptor)
{
    uint32_t magic = 0;
    return pread(descriptor, &magic, sizeof magic, 0) == sizeof magic &&
           is_zstd_magic(le32toh(magic));
}

/* Most of a core dump is stacks that were never used. Those become holes, which take no memory,
 * so it is what is left that has a limit. Returns null, or what went wrong. */
static const char *inflate_sparsely(struct inflater *inflater, int copy)
{
    enum { PIECE_SIZE = 64 * KIB };
    char piece[PIECE_SIZE];
    const uint64_t limit = memory_limit();
    uint64_t size = 0, stored = 0;
    for (ssize_t got; (got = inflater_read(inflater, (uint8_t *)piece, sizeof piece));
         size += (size_t)got) {
        if (got < 0)
            return "corrupt compressed data";
        const struct text bytes = {piece, (size_t)got};
        if (size == 0 && !text_starts_with(bytes, TEXT(ELFMAG)) &&
            !text_starts_with(bytes, TEXT(ARMAG)))
            return "not a valid ELF file";
        if (piece[0] == 0 && memcmp(piece, piece + 1, bytes.size - 1) == 0)
            continue;
        if ((stored += bytes.size) > limit)
            return "would take more than half of the memory to unpack; decompress it first";
        if (!put(copy, piece, bytes.size, size))
            return strerror(errno);
    }
    return ftruncate(copy, (off_t)size) == 0 ? nullptr : strerror(errno);
}

int unpack_file(int descriptor, const char **problem)
{
    *problem = nullptr;
    if (!is_zstd(descriptor))
        return -1;
    const size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED) {
        *problem = strerror(errno);
        return -1;
    }
    const int copy = memfd_create("unpacked", MFD_CLOEXEC);
    struct inflater *inflater = inflater_create(&(struct packed){CODEC_ZSTD, bytes, size, 0});
    *problem = copy < 0 ? strerror(errno) : inflate_sparsely(inflater, copy);
    if (!*problem && inflater_consumed(inflater) < size)
        *problem = "corrupt compressed data";
    inflater_destroy(inflater);
    munmap(bytes, size);
    return keep_if(!*problem, copy);
}

/* Writes the header of SECTION to COPY, in the file's own class and byte order. */
static bool put_header(int copy, const struct image *image, const struct image_section *section)
{
    const GElf_Shdr *wide = &section->header;
    Elf64_Shdr bytes = *wide;
    if (gelf_getclass(image->elf) == ELFCLASS32) {
        const Elf32_Shdr narrow = {wide->sh_name,
                                   wide->sh_type,
                                   (uint32_t)wide->sh_flags,
                                   (uint32_t)wide->sh_addr,
                                   (uint32_t)wide->sh_offset,
                                   (uint32_t)wide->sh_size,
                                   wide->sh_link,
                                   wide->sh_info,
                                   (uint32_t)wide->sh_addralign,
                                   (uint32_t)wide->sh_entsize};
        memcpy(&bytes, &narrow, sizeof narrow);
    }
    const size_t size = gelf_fsize(image->elf, ELF_T_SHDR, 1, EV_CURRENT);
    Elf_Data data = {
        .d_buf = &bytes, .d_type = ELF_T_SHDR, .d_version = EV_CURRENT, .d_size = size};
    return gelf_xlatetof(image->elf, &data, &data, image->header.e_ident[EI_DATA]) &&
           put(copy, &bytes, size, image->header.e_shoff + elf_ndxscn(section->handle) * size);
}

int unpack_sections(const struct image *image)
{
    size_t end = 0;
    const char *original = elf_rawfile(image->elf, &end);
    int copy = -1;
    bool sound = true;
    for (struct image_section section = {}; sound && image_next_section(image, &section);) {
        struct packed packed;
        if (!(section.header.sh_flags & SHF_COMPRESSED) ||
            packed_read(&packed, image->elf, section.handle, section.name) ||
            packed.codec != CODEC_ZSTD)
            continue;
        if (copy < 0) {
            copy = memfd_create("unpacked", MFD_CLOEXEC);
            sound = put(copy, original, end, 0);
        }
        section.header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
        section.header.sh_offset = end;
        section.header.sh_size = packed.inflated_size;
        section.header.sh_addralign = 1;
        AUTO_FREE uint8_t *bytes = xmalloc(packed.inflated_size);
        struct inflater *inflater = inflater_create(&packed);
        sound =
            sound &&
            inflater_read(inflater, bytes, packed.inflated_size) == (ssize_t)packed.inflated_size &&
            inflater_finish(inflater) && put(copy, bytes, packed.inflated_size, end) &&
            put_header(copy, image, &section);
        inflater_destroy(inflater);
        end += packed.inflated_size;
    }
    return keep_if(sound, copy);
}
