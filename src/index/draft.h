/* An index that is being written. The Huffman codes depend on all its numbers, so a block holds
 * them as they are until the end. */
#pragma once

#include "base/build_id.h"
#include "base/shared_arena.h"
#include "index/format.h"
#include "index/huffman.h"

struct draft_block {
    uint64_t key;
    struct text numbers[2]; /* From draft_put, one after the other; */
    struct text bytes;      /* or if there are none, what it holds. */
};

struct draft_part {
    struct draft_block *blocks;
    size_t block_count, row_count;
    uint32_t rows_per_block;
};

struct draft {
    struct shared_arena memory;
    uint32_t flags;
    struct build_id build_id;
    struct draft_part parts[PART_COUNT];
};

static inline void buffer_add_uleb(struct buffer *buffer, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buffer_add_char(buffer, (char)(number | 0x80));
    buffer_add_char(buffer, (char)number);
}

static inline void draft_put(struct buffer *numbers, enum field field, uint64_t number)
{
    buffer_add_char(numbers, (char)field);
    buffer_add_uleb(numbers, number);
}

/* Makes a part of one block that holds BYTES. */
void draft_set_bytes(struct draft *draft, enum part_kind kind, struct text bytes,
                     struct worker *worker);

/* Encodes the numbers, and returns the whole file, in the draft's memory. */
struct text draft_finish(struct draft *draft, struct worker *worker);
