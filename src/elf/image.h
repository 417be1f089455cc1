/* An ELF file in memory. */
#pragma once

#include "base/text.h"

#include <gelf.h>
#include <sys/stat.h>

struct image {
    char *path;
    Elf *elf;
    GElf_Ehdr header;
    struct text build_id; /* Raw bytes; empty if there is none. */
    int watch;            /* A descriptor, if it is positive. */
    struct stat status;   /* When it was opened. */
    bool mapped;          /* Its pages are the file's own, and can be given back at any time. */
};

/* Opens PATH if it is a regular file, without blocking on anything that is not.
 * Returns a descriptor, or -1 with the reason in *PROBLEM and errno. */
int image_open_file(const char *path, const char **problem);

/* Maps the file behind DESCRIPTOR, which is not needed afterwards.
 * Returns NULL, or why it is not a plain ELF file. */
const char *image_map(struct image *image, int descriptor, const char *path);

/* Describes an ELF handle that belongs to somebody else. */
void image_borrow(struct image *image, Elf *elf, const char *path);

/* Undoes image_map. */
void image_close(struct image *image);

/* Whether the file ends before its section headers do. */
bool image_is_truncated(const struct image *image);

/* Whether the file has been written to since, which shows through the mapping.
 * Putting another file in its place does no harm. */
bool image_has_changed(const struct image *image);

/* Makes that cheaper to tell, by holding the file open for good. */
void image_watch(struct image *image);

/* Steps through the sections, from a zeroed start. */
struct image_section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
};
bool image_next_section(const struct image *image, struct image_section *section);

/* Finds the first section called NAME. */
bool image_find_section(const struct image *image, const char *name, struct image_section *section);

/* The bytes of the section called NAME; empty if there is none. */
struct text image_section_bytes(const struct image *image, const char *name);

/* Steps through the loadable segments, from an *INDEX of zero. */
bool image_next_segment(const struct image *image, size_t *index, GElf_Phdr *segment);

/* Whether it is a program that has its C library in it. */
bool image_is_static(const struct image *image);

/* The link-time addresses of the first mapped page and the end of the last segment. */
void image_extent(const struct image *image, uint64_t *start, uint64_t *end);
