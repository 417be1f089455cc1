#include "elf/unpack.h"

#include "base/memory.h"
#include "elf/inflater.h"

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

int unpack_file(int descriptor)
{
    uint32_t magic = 0;
    if (pread(descriptor, &magic, sizeof magic, 0) < 0 || le32toh(magic) != ZSTD_MAGICNUMBER)
        return -1;

    const size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return -1;

    const int copy = memfd_create("unpacked", MFD_CLOEXEC);
    struct inflater *inflater = inflater_create(&(struct packed){CODEC_ZSTD, bytes, size, 0});
    AUTO_FREE uint8_t *piece = memory_allocate(MIB);
    ssize_t got = 0;
    for (uint64_t written = 0; (got = inflater_read_some(inflater, piece, MIB)) > 0;
         written += (size_t)got)
        if (written > inflated_size_limit(size) || !put(copy, piece, (size_t)got, written))
            break;
    inflater_destroy(inflater);
    munmap(bytes, size);
    return keep_if(got == 0, copy);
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
    for (struct image_section section = {0}; sound && image_next_section(image, &section);) {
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
        sound = sound && inflater_read(inflater, bytes, packed.inflated_size) &&
                put(copy, bytes, packed.inflated_size, end) && put_header(copy, image, &section);
        inflater_destroy(inflater);
        end += packed.inflated_size;
    }
    return keep_if(sound, copy);
}
