#include "elf/image.h"

#include "base/memory.h"
#include "base/report.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

int image_open_file(const char *path, const char **problem)
{
    /* Look first: merely opening a device or a FIFO can have effects. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        *problem = S_ISDIR(status.st_mode) ? strerror(EISDIR) : "not a regular file";
        errno = EINVAL;
        return -1;
    }
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM))
        report_fatal("%s: %s", path, strerror(errno));
    if (descriptor < 0)
        *problem = strerror(errno);
    return descriptor;
}

void image_borrow(struct image *image, Elf *elf, const char *path)
{
    *image = (struct image){.path = xstrdup(path), .elf = elf};
    gelf_getehdr(elf, &image->header);
    stat(path, &image->status);
    const void *id = NULL;
    const ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    if (size > 0)
        image->build_id = (struct text){id, (size_t)size};
}

const char *image_map(struct image *image, int descriptor, const char *path)
{
    elf_version(EV_CURRENT);
    errno = 0;
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (errno == ENOMEM)
        report_fatal("%s: out of memory", path);
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header)) {
        elf_end(elf);
        return "not a valid ELF file";
    }
    /* Without its descriptor, libelf has the bytes only if it could map them. */
    elf_cntl(elf, ELF_C_FDDONE);
    if (!elf_rawfile(elf, NULL)) {
        elf_end(elf);
        return "cannot be mapped into memory";
    }
    image_borrow(image, elf, path);
    image->mapped = true;
    return NULL;
}

void image_close(struct image *image)
{
    elf_end(image->elf);
    free(image->path);
    *image = (struct image){0};
}

bool image_is_truncated(const struct image *image)
{
    const GElf_Ehdr *header = &image->header;
    size_t size = 0;
    return image->mapped && header->e_shoff && elf_rawfile(image->elf, &size) &&
           (header->e_shoff > size ||
            (uint64_t)MAX(header->e_shnum, 1) * header->e_shentsize > size - header->e_shoff);
}

void image_watch(struct image *image)
{
    if (image->elf)
        image->watch = open(image->path, O_PATH | O_CLOEXEC);
}

bool image_has_changed(const struct image *image)
{
    const struct stat *then = &image->status;
    struct stat now;
    return image->elf &&
           (image->watch > 0 ? fstat(image->watch, &now) : stat(image->path, &now)) == 0 &&
           now.st_dev == then->st_dev && now.st_ino == then->st_ino &&
           (now.st_size != then->st_size || now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != then->st_mtim.tv_nsec);
}

bool image_next_section(const struct image *image, struct image_section *section)
{
    size_t names = 0;
    elf_getshdrstrndx(image->elf, &names);
    section->handle = elf_nextscn(image->elf, section->handle);
    if (!section->handle || !gelf_getshdr(section->handle, &section->header))
        return false;
    section->name = elf_strptr(image->elf, names, section->header.sh_name) ?: "";
    return true;
}

bool image_find_section(const struct image *image, const char *name, struct image_section *section)
{
    for (*section = (struct image_section){0}; image_next_section(image, section);)
        if (strcmp(section->name, name) == 0)
            return true;
    return false;
}

struct text image_section_bytes(const struct image *image, const char *name)
{
    struct image_section section;
    const Elf_Data *data =
        image_find_section(image, name, &section) ? elf_rawdata(section.handle, NULL) : NULL;
    return data && data->d_buf ? (struct text){data->d_buf, data->d_size} : TEXT("");
}

bool image_next_segment(const struct image *image, size_t *index, GElf_Phdr *segment)
{
    while (gelf_getphdr(image->elf, (int)(*index)++, segment))
        if (segment->p_type == PT_LOAD)
            return true;
    return false;
}

bool image_is_static(const struct image *image)
{
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(image->elf, index, &segment); index++)
        if (segment.p_type == PT_DYNAMIC)
            return false;
    return image->header.e_type == ET_EXEC;
}

void image_extent(const struct image *image, uint64_t *start, uint64_t *end)
{
    *start = *end = 0;
    GElf_Phdr segment;
    size_t index = 0;
    for (bool first = true; image_next_segment(image, &index, &segment); first = false) {
        if (first)
            *start = segment.p_vaddr & -MAX(segment.p_align, 1);
        *end = MAX(*end, segment.p_vaddr + segment.p_memsz);
    }
}
