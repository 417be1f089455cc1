#include "elf/restart.h"

#include "base/cursor.h"
#include "base/text.h"

#include <sys/param.h>

/* So many are left of a 64-bit word that is read from any bit. */
enum { SURE_BITS = 57 };

uint64_t restart_find_marked(const struct packed *packed, uint64_t start, uint64_t end)
{
    /* A flush is an empty stored block, which ends with its length and the complement of that. */
    const bool is_zstd = packed->codec == CODEC_ZSTD;
    const struct text mark = is_zstd ? TEXT("\x28\xb5\x2f\xfd") : TEXT("\0\0\xff\xff");
    const size_t first = howmany(start, 8), last = MIN(end / 8, packed->size);
    const uint8_t *found =
        first < last ? memmem(packed->data + first, last - first, mark.data, mark.size) : nullptr;
    return found ? 8 * ((uint64_t)(found - packed->data) + (is_zstd ? 0 : mark.size)) : NO_RESTART;
}

static uint64_t bits_at(const struct packed *packed, uint64_t offset)
{
    struct cursor cursor = cursor_of(packed->data, packed->size, false);
    cursor_skip(&cursor, offset / 8);
    return cursor_u64(&cursor) >> offset % 8;
}

/* RFC 1951, 3.2.7. After its type, a block with codes of its own has three counts, and then the
 * lengths of a first code, in which the others are spelt. No compressor leaves a gap in that. */
static bool has_sound_header(const struct packed *packed, uint64_t offset)
{
    const uint64_t counts = bits_at(packed, offset + 3);
    if ((counts & 31) > 29 || (counts >> 5 & 31) > 29)
        return false;
    const uint32_t whole = 1 << 7;
    uint32_t covered = 0;
    uint64_t lengths = bits_at(packed, offset + 17);
    for (uint64_t left = 4 + (counts >> 10 & 15); left > 0; left--, lengths >>= 3)
        covered += (whole >> (lengths & 7)) % whole;
    return covered == whole;
}

uint64_t restart_find_block(const struct packed *packed, uint64_t start, uint64_t end)
{
    const uint32_t step = SURE_BITS - 2;
    for (; packed->codec == CODEC_ZLIB && start < end; start += step) {
        /* Its first three bits say that it is not the last, and that it has its own codes. */
        const uint64_t bits = bits_at(packed, start);
        for (uint64_t types = ~bits & ~bits >> 1 & bits >> 2 & ((1ULL << step) - 1); types;
             types &= types - 1) {
            const uint64_t offset = start + (uint64_t)__builtin_ctzll(types);
            if (offset < end && has_sound_header(packed, offset))
                return offset;
        }
    }
    return NO_RESTART;
}
