/* A zlib or zstd stream, inflated a piece at a time. */
#pragma once

#include "base/cursor.h"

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
 * Returns NULL, or what is wrong with the section. */
const char *packed_read(struct packed *packed, Elf *elf, Elf_Scn *section, const char *name);

struct inflater *inflater_create(const struct packed *packed);
void inflater_destroy(struct inflater *inflater);

/* Writes the next SIZE bytes of output. Returns false if the stream is corrupt or
 * too short; and, after the last of `inflated_size` bytes, also if it is too long
 * or fails its checksum. */
bool inflater_read(struct inflater *inflater, uint8_t *output, size_t size);

/* For a stream of unknown size: writes up to SIZE bytes, and returns how many. That is 0 at
 * the end, and -1 if the stream is corrupt. */
ssize_t inflater_read_some(struct inflater *inflater, uint8_t *output, size_t size);

/* How many bytes of input will not be read again. */
size_t inflater_consumed(const struct inflater *inflater);
