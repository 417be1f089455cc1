/* The bytes of an index: its head, and the blocks of its parts. Any thread may read them. */
#pragma once

#include "index/format.h"
#include "index/huffman.h"

struct part {
    uint64_t row_count, block_count;
    uint32_t rows_per_block;
    struct cursor directory;
};

struct container {
    const char *path;
    struct text bytes;
    uint32_t flags;
    bool is_of_this_release;
    struct text skeleton; /* An ELF file with the binary's headers, and none of its contents. */
    struct part parts[PART_COUNT];
    struct decoder decoders[FIELD_COUNT];
};

/* Reads the head of BYTES, which start with INDEX_MAGIC, and checks the parts that have to be
 * believed without a word later on. Returns null, or what is wrong. */
const char *container_open(struct container *container, struct text bytes);

/* Those of an index that is known to be whole. */
uint32_t container_peek_flags(struct text bytes);

/* Checks every block. */
bool container_is_sound(const struct container *container);

/* A block has the keys from its own up to that of the next. The last has UINT64_MAX too. */
struct block {
    uint64_t key, next_key, offset;
    struct cursor bytes; /* Failed, if it is damaged. */
};

struct block container_block(const struct container *container, enum part_kind kind,
                             uint64_t number);

static inline bool block_holds(const struct block *block, uint64_t key)
{
    return !block->bytes.failed && key >= block->key &&
           (key < block->next_key || block->next_key == UINT64_MAX);
}

/* The number of the block that should hold KEY. Only block_holds can tell that it does. */
uint64_t container_find(const struct container *container, enum part_kind kind, uint64_t key);

/* It covers a block's place as well as its BYTES, so a directory needs none of its own. */
uint32_t block_checksum(enum part_kind kind, uint64_t number, uint64_t key, uint64_t next_key,
                        struct text bytes);

uint32_t head_checksum(struct text head);

/* For messages: "the index's table of files", say. */
const char *part_name(enum part_kind kind);
