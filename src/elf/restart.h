/* Places in the middle of compressed data where inflating may be able to start. They are guesses:
 * only inflating what comes before can prove one. */
#pragma once

#include "elf/packed.h"

constexpr uint64_t NO_RESTART = UINT64_MAX;

/* These go by offsets in bits, and return one from START up to END, or NO_RESTART. */

/* A place that the compressor has marked: a zstd frame, or the block after a flush of zlib's. lld
 * and mold compress in shards, and leave one at the start of each. */
uint64_t restart_find_marked(const struct packed *packed, uint64_t start, uint64_t end);

/* What looks like the header of a deflate block. Other bits do about once in 2,000. */
uint64_t restart_find_block(const struct packed *packed, uint64_t start, uint64_t end);
