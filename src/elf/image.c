#include "elf/image.h"

#include "base/console.h"
#include "base/memory.h"
#include "elf/guard.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <isa-l/crc.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* Linux allows a process 65,530 mappings, and one program may have more .dwo files than that.
 * Past this many, files are read into the heap. */
enum { MAX_MAPPED_FILES = 40000 };

static void describe(struct image *image, Elf *elf, const char *path, const struct origin *origin,
                     struct wrapper wrapper)
{
    *image = (struct image){.path = xstrdup(path), .elf = elf, .wrapper = wrapper};
    gelf_getehdr(elf, &image->header);
    const void *id = nullptr;
    const ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    if (size > 0)
        image->build_id = (struct text){xmemdup(id, (size_t)size, (size_t)size), (size_t)size};
    /* Writing to a file undoes the relocations in its mapping, whichever build is written. A
     * wrapper starts with a checksum, which is as good as a build ID. */
    const bool vouches = image->header.e_type != ET_REL;
    image->watch =
        wrapper.contents
            ? watch_create(origin, wrapper.mapping, (struct text){wrapper.mapping.data, 1})
            : watch_create(origin, image_bytes(image),
                           (struct text){id, vouches ? image->build_id.size : 0});
}

bool image_wrap(struct image *image, struct wrapper wrapper, struct text bytes,
                const struct origin *origin)
{
    /* A copy, since libelf must not see it change. */
    char *copy = xmemdup(bytes.data, bytes.size, bytes.size);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory(copy, bytes.size);
    if (gelf_getehdr(elf, &(GElf_Ehdr){})) {
        describe(image, elf, origin->path, origin, wrapper);
        return true;
    }
    elf_end(elf);
    free(copy);
    return false;
}

void image_borrow(struct image *image, Elf *elf, const char *path, const struct origin *origin)
{
    describe(image, elf_begin(-1, ELF_C_READ, elf), path, origin, (struct wrapper){});
}

static const char *map(struct image *image, int descriptor, const struct origin *origin,
                       Elf_Cmd how)
{
    *image = (struct image){};
    elf_version(EV_CURRENT);
    const bool maps = guard_count() < MAX_MAPPED_FILES;
    errno = 0;
    Elf *elf = elf_begin(descriptor, maps ? how : ELF_C_READ, nullptr);
    const bool is_elf = gelf_getehdr(elf, &(GElf_Ehdr){});
    /* Without its descriptor, libelf has the bytes only if it could map them, or has read them. */
    const bool has_bytes = is_elf && elf_cntl(elf, maps ? ELF_C_FDDONE : ELF_C_FDREAD) == 0 &&
                           elf_rawfile(elf, nullptr);
    if (!has_bytes) {
        if (errno == ENOMEM)
            fatal("%s: out of memory", origin->path);
        elf_end(elf);
        return is_elf ? "cannot be mapped into memory" : "not a valid ELF file";
    }
    describe(image, elf, origin->path, origin, (struct wrapper){});
    image->is_mapped = maps && how == ELF_C_READ_MMAP;
    return nullptr;
}

const char *image_map(struct image *image, int descriptor, const struct origin *origin)
{
    return map(image, descriptor, origin, ELF_C_READ_MMAP);
}

const char *image_map_copy(struct image *image, int descriptor, const struct origin *origin)
{
    return map(image, descriptor, origin, ELF_C_READ_MMAP_PRIVATE);
}

const char *image_open(struct image *image, const char *path)
{
    *image = (struct image){};
    struct origin origin = {path, {}};
    const char *problem = nullptr;
    const int descriptor = file_open(path, &origin.stamp, &problem);
    if (descriptor < 0)
        return problem;
    problem = image_map(image, descriptor, &origin);
    close(descriptor);
    return problem;
}

void image_close(struct image *image)
{
    if (!image->elf)
        return;
    watch_destroy(image->watch);
    char *copy = image->wrapper.contents ? elf_rawfile(image->elf, nullptr) : nullptr;
    elf_end(image->elf);
    free(copy);
    if (image->wrapper.contents)
        munmap((void *)image->wrapper.mapping.data, image->wrapper.mapping.size);
    free(image->wrapper.contents);
    free((char *)image->build_id.data);
    free(image->path);
    *image = (struct image){};
}

struct text image_bytes(const struct image *image)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(image->elf, &size);
    return bytes ? (struct text){bytes, size} : TEXT("");
}

void image_give_back(const struct image *image)
{
    if (image->is_mapped)
        memory_discard(image_bytes(image).data, image_bytes(image).size);
}

bool image_is_truncated(const struct image *image)
{
    const GElf_Ehdr *header = &image->header;
    const size_t size = image_bytes(image).size;
    return header->e_shoff &&
           (header->e_shoff > size ||
            (uint64_t)MAX(header->e_shnum, 1) * header->e_shentsize > size - header->e_shoff);
}

static bool describe_section(const struct image *image, Elf_Scn *handle,
                             struct image_section *section)
{
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    section->handle = handle;
    if (!handle || !gelf_getshdr(handle, &section->header))
        return false;
    section->name = elf_strptr(image->elf, names, section->header.sh_name) ?: "";
    return true;
}

bool image_next_section(const struct image *image, struct image_section *section)
{
    return describe_section(image, elf_nextscn(image->elf, section->handle), section);
}

bool image_section_at(const struct image *image, size_t index, struct image_section *section)
{
    return describe_section(image, elf_getscn(image->elf, index), section);
}

bool image_find_section(const struct image *image, const char *name, struct image_section *section)
{
    for (*section = (struct image_section){}; image_next_section(image, section);)
        if (strcmp(section->name, name) == 0)
            return true;
    return false;
}

bool image_has_symbol_table(const struct image *image)
{
    struct image_section table;
    return image_find_section(image, ".symtab", &table) && table.header.sh_type != SHT_NOBITS;
}

struct text image_section_bytes(const struct image *image, const char *name)
{
    struct image_section section;
    const Elf_Data *data =
        image_find_section(image, name, &section) ? elf_rawdata(section.handle, nullptr) : nullptr;
    return data && data->d_buf ? (struct text){data->d_buf, data->d_size} : TEXT("");
}

bool image_next_segment(const struct image *image, size_t *index, GElf_Phdr *segment)
{
    while (gelf_getphdr(image->elf, (int)(*index)++, segment))
        if (segment->p_type == PT_LOAD)
            return true;
    return false;
}

static uint64_t page_of(const GElf_Phdr *segment)
{
    return segment->p_vaddr & -MAX(segment->p_align, 1);
}

uint64_t image_first_page(const struct image *image)
{
    GElf_Phdr segment;
    return image_next_segment(image, &(size_t){}, &segment) ? page_of(&segment) : 0;
}

void image_extent(const struct image *image, uint64_t *start, uint64_t *end)
{
    *start = UINT64_MAX;
    *end = 0;
    GElf_Phdr segment;
    for (size_t index = 0; image_next_segment(image, &index, &segment);) {
        *start = MIN(*start, page_of(&segment));
        *end = MAX(*end, segment.p_vaddr + segment.p_memsz);
    }
    const bool needs_sections = *end == 0 && image->header.e_type != ET_REL;
    for (struct image_section section = {};
         needs_sections && image_next_section(image, &section);) {
        if (section.header.sh_flags & SHF_ALLOC) {
            *start = MIN(*start, section.header.sh_addr & ~(uint64_t)IN_PAGE);
            *end = MAX(*end, section.header.sh_addr + section.header.sh_size);
        }
    }
    *start = MIN(*start, *end);
}

uint32_t image_checksum(const struct image *image)
{
    const struct text bytes = image_bytes(image);
    return crc32_gzip_refl(0, (const uint8_t *)bytes.data, bytes.size);
}
