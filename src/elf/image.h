/* elf/: ELF files in memory, and their debug sections.
 *
 *     image             a file's headers, sections and segments, through libelf
 *     watch, guard      noticing that a mapped file has changed, and surviving it
 *     sections          the debug sections of one file, which are
 *       sections_find     found by name,
 *       sections_read     inflated by whichever threads need them,
 *       sections_pages    and give their pages back, or move them ahead, once they are read,
 *       sections_shelves  or put parts away, to be inflated again if they are wanted
 *     relocations       those of debug sections (with relocation_list)
 *     packed            a section as it is stored
 *     inflater, unpack  zlib and zstd: a stream a piece at a time, and a whole file
 *     relay, restart    one stream on several threads, and the places where they can start */
#pragma once

#include "elf/watch.h"

#include <gelf.h>

static inline bool elf_is_big_endian(Elf *elf)
{
    return elf_getident(elf, nullptr)[EI_DATA] == ELFDATA2MSB;
}

/* A mapped file of another kind, which has an ELF file inside it. */
struct wrapper {
    struct text mapping;
    void *contents; /* What has been read of it, in one block of the heap. */
};

struct image {
    char *path;
    Elf *elf; /* Null if there is no image, as when it is zeroed. */
    GElf_Ehdr header;
    struct text build_id; /* A copy, in bytes; empty if there is none. */
    struct watch *watch;
    bool is_mapped;         /* Its pages are the file's own, and can be given back at any time. */
    bool is_unpacked;       /* That file is only in memory. */
    struct wrapper wrapper; /* Zeroed, unless it is in one. */
};

/* Maps the file behind DESCRIPTOR, which is not needed afterwards.
 * Returns null, or why it is not a plain ELF file. */
const char *image_map(struct image *image, int descriptor, const struct origin *origin);

/* The same, as a copy that can be written to. */
const char *image_map_copy(struct image *image, int descriptor, const struct origin *origin);

/* The same as image_map, from a path. */
const char *image_open(struct image *image, const char *path);

/* An image called PATH of what libdwfl has loaded. It takes a reference of its own. */
void image_borrow(struct image *image, Elf *elf, const char *path, const struct origin *origin);

/* An image of the BYTES in a WRAPPER, which it takes over and watches whole. Returns false if they
 * are no ELF file. */
bool image_wrap(struct image *image, struct wrapper wrapper, struct text bytes,
                const struct origin *origin);

void image_close(struct image *image);

struct text image_bytes(const struct image *image);

/* Lets the kernel have the pages that have been read. They come back if they are read again. */
void image_give_back(const struct image *image);

/* Whether the file ends before its section headers do. */
bool image_is_truncated(const struct image *image);

/* Steps through the sections, from a zeroed start. */
struct image_section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
};
bool image_next_section(const struct image *image, struct image_section *section);

bool image_section_at(const struct image *image, size_t index, struct image_section *section);

/* Finds the first section called NAME. */
bool image_find_section(const struct image *image, const char *name, struct image_section *section);

bool image_has_symbol_table(const struct image *image);

/* The bytes of the section called NAME; empty if there is none. */
struct text image_section_bytes(const struct image *image, const char *name);

/* Steps through the loadable segments, from an *INDEX of zero. */
bool image_next_segment(const struct image *image, size_t *index, GElf_Phdr *segment);

/* Where the first segment's pages start, which is what libdwfl takes for the module's address. */
uint64_t image_first_page(const struct image *image);

/* The link-time addresses of the lowest page and the end of the highest segment. Firmware has its
 * segments in the order that they are stored in, and mold's debug files have only sections. */
void image_extent(const struct image *image, uint64_t *start, uint64_t *end);

/* As a debug link has it. */
uint32_t image_checksum(const struct image *image);
