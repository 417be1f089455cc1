/* zstd for the files that libdwfl has to read by itself, whose support for it
 * depends on how it was built: kernel modules and other relocatable files.
 * Each function returns a descriptor of a plain copy in memory, or -1. */
#pragma once

#include "elf/image.h"

/* A file that is compressed as a whole, such as xfs.ko.zst or a core dump. *PROBLEM is null unless
 * it is one, and cannot be unpacked. */
int unpack_file(int descriptor, const char **problem);

/* A file that has sections compressed with zstd. */
int unpack_sections(const struct image *image);
