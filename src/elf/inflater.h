/* A zlib or zstd stream, or several end to end, inflated a piece at a time. Whatever follows the
 * last of them is padding. */
#pragma once

#include "elf/packed.h"

/* A zlib stream refers back by no more than this. */
enum { INFLATER_WINDOW = 32 * KIB };

/* Whether a zstd stream may start with this MAGIC number. pzstd starts with a frame to be skipped.
 */
bool is_zstd_magic(uint32_t magic);

struct inflater *inflater_create(const struct packed *packed);
void inflater_destroy(struct inflater *inflater);

/* Writes the next SIZE bytes, and returns how many: fewer only at the end, or where it would need
 * the input from offset LIMIT on. Returns -1 if the stream is corrupt, and ever after. A checksum
 * is checked by the first call that asks for more than its stream has. */
ssize_t inflater_read_before(struct inflater *inflater, uint8_t *output, size_t size, size_t limit);

static inline ssize_t inflater_read(struct inflater *inflater, uint8_t *output, size_t size)
{
    return inflater_read_before(inflater, output, size, SIZE_MAX);
}

/* Whether all has been read, and has passed its checksum. */
static inline bool inflater_finish(struct inflater *inflater)
{
    return inflater_read(inflater, &(uint8_t){}, 1) == 0;
}

/* How many bytes of input will not be read again. */
size_t inflater_consumed(const struct inflater *inflater);

/* All that a zlib inflater needs to give the same again from here on, in a block for the caller to
 * free. One that is resumed checks no checksum. */
struct checkpoint *inflater_save(const struct inflater *inflater);
struct inflater *inflater_resume(const struct checkpoint *checkpoint);

/* The rest is for starting in the middle: see relay.h. */

/* One that takes START, in bits, for the start of a deflate block or a zstd frame, and zeros for
 * all that came before. It stops at the end of a zlib stream, whose checksum it cannot know. */
struct inflater *inflater_create_at(const struct packed *packed, uint64_t start);

/* Whether a block or a frame starts at that bit. It has just stopped at the first whole byte from
 * there on. */
bool inflater_is_at(const struct inflater *inflater, uint64_t start);

/* The checksum of what it has written since the last call. */
uint32_t inflater_take_checksum(struct inflater *inflater);

/* Counts SIZE bytes with that CHECKSUM, which another has written, as the next of its own. */
void inflater_credit(struct inflater *inflater, uint32_t checksum, size_t size);

/* Destroys one that has been credited with all that its SUCCESSOR has written, and returns the
 * latter, to go on in its place. */
struct inflater *inflater_hand_over(struct inflater *inflater, struct inflater *successor);
