#include "elf/inflater.h"

#include "base/console.h"
#include "base/cursor.h"
#include "base/memory.h"

#include <isa-l/igzip_lib.h>
#include <sys/param.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { ADLER_START = 1, ADLER_MODULUS = 65521 };

struct inflater {
    struct packed packed;
    size_t position; /* In the input. */
    enum { BETWEEN_STREAMS, IN_STREAM, AT_CHECKSUM, CORRUPT } state;
    bool has_begun; /* The first stream is no padding, whatever it looks like. */
    enum { CHECKSUM_KNOWN, CHECKSUM_UNKNOWN, CHECKSUM_IGNORED } checksum;
    uint32_t adler; /* Kept here, not by ISA-L, so that it can be put together from parts. */
    ZSTD_DStream *zstd;
    struct inflate_state zlib;
};

struct inflater *inflater_create(const struct packed *packed)
{
    struct inflater *inflater = memory_allocate(sizeof *inflater);
    memset(inflater, 0, offsetof(struct inflater, zlib));
    inflater->packed = *packed;
    inflater->zlib.tmp_out_valid = 0;
    if (packed->codec == CODEC_ZSTD && !(inflater->zstd = ZSTD_createDStream()))
        fatal("out of memory");
    /* The library would refuse the window of `zstd --long`. */
    if (inflater->zstd)
        ZSTD_DCtx_setParameter(inflater->zstd, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return inflater;
}

void inflater_destroy(struct inflater *inflater)
{
    if (inflater)
        ZSTD_freeDStream(inflater->zstd);
    free(inflater);
}

/* A checkpoint is an inflater without the unused end of its window. */
static size_t used_size(const struct inflater *inflater)
{
    static_assert(sizeof *inflater - offsetof(struct inflater, zlib.tmp_out_buffer) <
                      sizeof inflater->zlib.tmp_out_buffer + alignof(struct inflater),
                  "the window comes last");
    return offsetof(struct inflater, zlib.tmp_out_buffer) + (size_t)inflater->zlib.tmp_out_valid;
}

struct checkpoint *inflater_save(const struct inflater *inflater)
{
    return memcpy(memory_allocate(used_size(inflater)), inflater, used_size(inflater));
}

struct inflater *inflater_resume(const struct checkpoint *checkpoint)
{
    const struct inflater *saved = (const struct inflater *)checkpoint;
    struct inflater *inflater = memcpy(memory_allocate(sizeof *inflater), saved, used_size(saved));
    inflater->checksum = CHECKSUM_IGNORED;
    return inflater;
}

static struct cursor unread(const struct inflater *inflater, bool big_endian)
{
    const struct packed *packed = &inflater->packed;
    return (struct cursor){packed->data + inflater->position, packed->data + packed->size,
                           big_endian, false};
}

static void begin_deflate(struct inflater *inflater)
{
    isal_inflate_init(&inflater->zlib);
    inflater->adler = ADLER_START;
}

bool is_zstd_magic(uint32_t magic)
{
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

/* Returns false if what is left does not start as a stream does. */
static bool begin_stream(struct inflater *inflater)
{
    struct cursor header = unread(inflater, !inflater->zstd);
    if (inflater->zstd)
        return is_zstd_magic(cursor_u32(&header));
    /* RFC 1950: the method is deflate, there is no dictionary, and 31 divides it all. */
    const uint16_t flags = cursor_u16(&header);
    if ((flags & 0x0f20) != 0x0800 || flags % 31 != 0)
        return false;
    inflater->position += sizeof flags;
    begin_deflate(inflater);
    return true;
}

static void check_adler(struct inflater *inflater)
{
    struct cursor trailer = unread(inflater, true);
    const bool agrees = cursor_u32(&trailer) == inflater->adler && !trailer.failed;
    inflater->position = (size_t)(trailer.next - inflater->packed.data);
    inflater->state = agrees || inflater->checksum == CHECKSUM_IGNORED ? BETWEEN_STREAMS : CORRUPT;
}

static void advance_zstd(struct inflater *inflater, ZSTD_outBuffer *output, size_t limit)
{
    ZSTD_inBuffer input = {inflater->packed.data, limit, inflater->position};
    const size_t result = ZSTD_decompressStream(inflater->zstd, output, &input);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        fatal("out of memory");
    inflater->position = input.pos;
    inflater->state = ZSTD_isError(result) ? CORRUPT : result ? IN_STREAM : BETWEEN_STREAMS;
}

static void advance_zlib(struct inflater *inflater, ZSTD_outBuffer *output, size_t limit)
{
    struct inflate_state *state = &inflater->zlib;
    uint8_t *const start = (uint8_t *)output->dst + output->pos;
    state->next_in = (uint8_t *)inflater->packed.data + inflater->position;
    state->avail_in = (uint32_t)MIN(limit - inflater->position, INT32_MAX);
    state->next_out = start;
    state->avail_out = (uint32_t)MIN(output->size - output->pos, INT32_MAX);
    if (isal_inflate(state) != ISAL_DECOMP_OK) {
        inflater->state = CORRUPT;
        return;
    }
    const size_t size = (size_t)(state->next_out - start);
    if (inflater->checksum != CHECKSUM_IGNORED)
        inflater->adler = isal_adler32(inflater->adler, start, size);
    inflater->position = (size_t)(state->next_in - inflater->packed.data);
    output->pos += size;
    if (state->block_state == ISAL_BLOCK_FINISH) {
        /* It has read ahead. */
        inflater->position -= (size_t)MAX(state->read_in_length, 0) / 8;
        inflater->state = AT_CHECKSUM;
    }
}

/* Returns false if it can get no further. */
static bool advance(struct inflater *inflater, ZSTD_outBuffer *output, size_t limit)
{
    switch (inflater->state) {
    case BETWEEN_STREAMS:
        if (inflater->position >= limit && limit < inflater->packed.size)
            return false;
        inflater->state = begin_stream(inflater) ? IN_STREAM
                          : inflater->has_begun  ? BETWEEN_STREAMS
                                                 : CORRUPT;
        inflater->has_begun = true;
        return inflater->state == IN_STREAM;
    case IN_STREAM: {
        const size_t before = inflater->position + output->pos;
        (inflater->zstd ? advance_zstd : advance_zlib)(inflater, output,
                                                       MAX(limit, inflater->position));
        const bool is_stuck =
            inflater->state == IN_STREAM && inflater->position + output->pos == before;
        if (is_stuck && limit == inflater->packed.size)
            inflater->state = CORRUPT;
        return !is_stuck;
    }
    case AT_CHECKSUM:
        if (inflater->checksum == CHECKSUM_UNKNOWN)
            return false;
        check_adler(inflater);
        return true;
    default:
        return false;
    }
}

ssize_t inflater_read_before(struct inflater *inflater, uint8_t *output, size_t size, size_t limit)
{
    ZSTD_outBuffer piece = {output, size, 0};
    while (piece.pos < size && advance(inflater, &piece, MIN(limit, inflater->packed.size))) {
    }
    return inflater->state == CORRUPT ? -1 : (ssize_t)piece.pos;
}

size_t inflater_consumed(const struct inflater *inflater)
{
    return inflater->position;
}

struct inflater *inflater_create_at(const struct packed *packed, uint64_t start)
{
    struct inflater *inflater = inflater_create(packed);
    inflater->position = howmany(start, 8);
    inflater->state = IN_STREAM;
    inflater->has_begun = true;
    inflater->checksum = CHECKSUM_UNKNOWN;
    if (inflater->zstd)
        return inflater;
    uint8_t window[INFLATER_WINDOW] = {};
    begin_deflate(inflater);
    isal_inflate_set_dict(&inflater->zlib, window, sizeof window);
    if (start % 8) {
        inflater->zlib.read_in = packed->data[start / 8] >> start % 8;
        inflater->zlib.read_in_length = (int32_t)(8 - start % 8);
    }
    return inflater;
}

bool inflater_is_at(const struct inflater *inflater, uint64_t start)
{
    if (inflater->zstd)
        return inflater->state == BETWEEN_STREAMS && 8 * (uint64_t)inflater->position == start;
    /* ISA-L cannot be told to stop at a block. But where the input ends in a header, it sets aside
     * what it has of that: whole bytes in one place, and bits in another. */
    const struct inflate_state *state = &inflater->zlib;
    return inflater->state == IN_STREAM &&
           (state->block_state == ISAL_BLOCK_NEW_HDR || state->block_state == ISAL_BLOCK_HDR) &&
           8 * (uint64_t)inflater->position ==
               start + (uint64_t)(8 * state->tmp_in_size + state->read_in_length);
}

uint32_t inflater_take_checksum(struct inflater *inflater)
{
    const uint32_t checksum = inflater->adler;
    inflater->adler = ADLER_START;
    return checksum;
}

/* The low half of an Adler-32 is 1 plus the sum of the bytes, and the high half is the sum of the
 * low half after each. So bytes that come before raise each of those by their own sum. */
void inflater_credit(struct inflater *inflater, uint32_t checksum, size_t size)
{
    const uint64_t sum_before = (inflater->adler & 0xffff) + ADLER_MODULUS - ADLER_START;
    const uint64_t low = sum_before + (checksum & 0xffff);
    const uint64_t high = (inflater->adler >> 16) + (checksum >> 16) + size * sum_before;
    inflater->adler = (uint32_t)(high % ADLER_MODULUS << 16 | low % ADLER_MODULUS);
}

struct inflater *inflater_hand_over(struct inflater *inflater, struct inflater *successor)
{
    successor->adler = inflater->adler;
    successor->checksum = CHECKSUM_KNOWN;
    inflater_destroy(inflater);
    return successor;
}
