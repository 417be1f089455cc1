/* A section as it is stored, which may be compressed. */
#pragma once

#include "base/base.h"

#include <gelf.h>

enum codec { CODEC_NONE, CODEC_ZLIB, CODEC_ZSTD };

/* A section's bytes as stored, less any compression header. */
struct packed {
    enum codec codec;
    const uint8_t *data;
    size_t size;
    uint64_t inflated_size;
};

/* Reads either kind of compression header, the ELF one or that of .zdebug sections.
 * Returns null, or what is wrong with the section. */
const char *packed_read(struct packed *packed, Elf *elf, Elf_Scn *section, const char *name);
