/* Build IDs, between bytes and hex. */
#pragma once

#include "base/buffer.h"

enum { MAX_BUILD_ID_SIZE = 64 };

struct build_id_hex {
    char digits[2 * MAX_BUILD_ID_SIZE + BUFFER_SLACK];
};

struct build_id {
    char bytes[MAX_BUILD_ID_SIZE];
    size_t size;
};

struct build_id_hex build_id_to_hex(struct text bytes);

/* Returns whether HEX is a build ID, in either case. */
bool build_id_from_hex(struct build_id *id, struct text hex);

static inline struct text build_id_bytes(const struct build_id *id)
{
    return (struct text){id->bytes, id->size};
}
