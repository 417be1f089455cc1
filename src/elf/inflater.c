#include "elf/inflater.h"

#include "base/console.h"
#include "base/memory.h"

#include <isa-l/igzip_lib.h>
#include <sys/param.h>
#include <zstd.h>
#include <zstd_errors.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

struct inflater {
    ZSTD_inBuffer input;
    uint64_t output_left;
    bool between_streams; /* The last stream ended, and passed its check. */
    ZSTD_DStream *zstd;
    struct inflate_state zlib;
};

/* A section need not be in memory all at once, so any size will do that is a likely one for its
 * stream. Only zstd can pack better than deflate's best, and then it must fit. */
static uint64_t inflated_size_limit(const struct packed *packed)
{
    const uint64_t best_of_deflate = 1032, best_of_zstd = 32768;
    const uint64_t unlikely =
        packed->codec == CODEC_ZSTD ? MIN(packed->size * best_of_zstd, memory_limit()) : 0;
    return MIN(MAX(packed->size * best_of_deflate, unlikely), 64ULL * KIB * MIB);
}

/* gelf_getchdr would copy the whole section if it is not aligned, as lld leaves it. */
static const char *read_elf_header(struct packed *packed, struct cursor *cursor, Elf *elf)
{
    const uint64_t word = gelf_getclass(elf) == ELFCLASS64 ? 8 : 4;
    const uint32_t type = cursor_u32(cursor);
    cursor_skip(cursor, word - 4);
    packed->inflated_size = cursor_unsigned(cursor, word);
    cursor_skip(cursor, word);
    if (type != ELFCOMPRESS_ZLIB && type != ELFCOMPRESS_ZSTD)
        return "unknown compression";
    packed->codec = type == ELFCOMPRESS_ZLIB ? CODEC_ZLIB : CODEC_ZSTD;
    return NULL;
}

const char *packed_read(struct packed *packed, Elf *elf, Elf_Scn *section, const char *name)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !data->d_buf || !gelf_getshdr(section, &header))
        return "lies outside the file";
    const uint8_t *bytes = data->d_buf;
    struct cursor cursor = {bytes, bytes + data->d_size,
                            .big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB};
    *packed = (struct packed){.inflated_size = data->d_size};

    if (header.sh_flags & SHF_COMPRESSED) {
        const char *problem = read_elf_header(packed, &cursor, elf);
        if (problem)
            return problem;
    } else if (strncmp(name, ".z", 2) == 0 && data->d_size >= 4 && memcmp(bytes, "ZLIB", 4) == 0) {
        cursor.big_endian = true;
        cursor_skip(&cursor, 4);
        packed->inflated_size = cursor_u64(&cursor);
        packed->codec = CODEC_ZLIB;
    }
    packed->data = cursor.next;
    packed->size = cursor_left(&cursor);
    if (cursor.failed)
        return "short compression header";
    if (packed->inflated_size > inflated_size_limit(packed))
        return "claims to inflate past the limit";
    return NULL;
}

struct inflater *inflater_create(const struct packed *packed)
{
    struct inflater *inflater = xmalloc(sizeof *inflater);
    inflater->input = (ZSTD_inBuffer){packed->data, packed->size, 0};
    inflater->output_left = packed->inflated_size;
    inflater->between_streams = true;
    inflater->zstd = NULL;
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

static bool advance_zstd(struct inflater *inflater, ZSTD_outBuffer *output)
{
    const size_t result = ZSTD_decompressStream(inflater->zstd, output, &inflater->input);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        fatal("out of memory");
    inflater->between_streams = result == 0;
    return !ZSTD_isError(result);
}

static bool advance_zlib(struct inflater *inflater, ZSTD_outBuffer *output)
{
    struct inflate_state *state = &inflater->zlib;
    if (inflater->between_streams) {
        isal_inflate_init(state);
        state->crc_flag = ISAL_ZLIB;
    }
    const uint8_t *input = inflater->input.src;
    state->next_in = (uint8_t *)input + inflater->input.pos;
    state->avail_in = (uint32_t)MIN(inflater->input.size - inflater->input.pos, INT32_MAX);
    state->next_out = (uint8_t *)output->dst + output->pos;
    state->avail_out = (uint32_t)MIN(output->size - output->pos, INT32_MAX);
    const int result = isal_inflate(state);
    inflater->input.pos = (size_t)(state->next_in - input);
    output->pos = (size_t)(state->next_out - (uint8_t *)output->dst);
    inflater->between_streams = state->block_state == ISAL_BLOCK_FINISH;
    /* What it has read ahead belongs to the next stream. */
    if (inflater->between_streams)
        inflater->input.pos -= (size_t)MAX(state->read_in_length, 0) / 8;
    return result == ISAL_DECOMP_OK;
}

/* Returns false on an error, or if it got nowhere. */
static bool advance(struct inflater *inflater, ZSTD_outBuffer *output)
{
    const size_t before = inflater->input.pos + output->pos;
    const bool was_between = inflater->between_streams;
    return (inflater->zstd ? advance_zstd : advance_zlib)(inflater, output) &&
           (inflater->input.pos + output->pos > before || inflater->between_streams > was_between);
}

bool inflater_read(struct inflater *inflater, uint8_t *output, size_t size)
{
    /* Linkers that compress in parallel may write several streams end to end. */
    ZSTD_outBuffer piece = {output, size, 0};
    while (piece.pos < size)
        if (!advance(inflater, &piece))
            return false;
    inflater->output_left -= size;

    uint8_t excess = 0;
    piece = (ZSTD_outBuffer){&excess, 1, 0};
    while (inflater->output_left == 0 && !inflater->between_streams)
        if (!advance(inflater, &piece) || piece.pos)
            return false;
    return true;
}

ssize_t inflater_read_some(struct inflater *inflater, uint8_t *output, size_t size)
{
    ZSTD_outBuffer piece = {output, size, 0};
    while (piece.pos < size &&
           !(inflater->between_streams && inflater->input.pos == inflater->input.size))
        if (!advance(inflater, &piece))
            return -1;
    return (ssize_t)piece.pos;
}

size_t inflater_consumed(const struct inflater *inflater)
{
    return inflater->input.pos;
}
