/* An index as a file. To all that deals in images, it is the ELF file of its skeleton. */
#pragma once

#include "base/build_id.h"
#include "elf/image.h"
#include "index/container.h"

/* Whether the file behind DESCRIPTOR starts as an index does. */
bool index_is_in(int descriptor);

/* The same, and reads its build ID, which may be empty, without any check. */
bool index_peek_build_id(int descriptor, struct build_id *id);

/* As image_map, for an ELF file or an index. The image of an index has its container. */
const char *index_or_image_map(struct image *image, int descriptor, const struct origin *origin);

/* The last two again, from a path and for an index only. */
bool index_is_at(const char *path, struct build_id *id);
const char *index_open(struct image *image, const char *path);

static inline const struct container *image_index(const struct image *image)
{
    return image->wrapper.contents;
}
