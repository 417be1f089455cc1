/* Numbers in Huffman codes that hold for a whole index.
 *
 * A block of runs is a few hundred bytes, so that one address reads little. zstd would spend more
 * on each block's own tables, in bytes and in time, than on its contents.
 *
 * A number below DIRECT_TOKENS is its own token. A larger one has a token for its length and its
 * second bit, and its other bits follow as they are. Bits fill each byte from the lowest. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

enum { DIRECT_TOKENS = 128, TOKEN_COUNT = DIRECT_TOKENS + 2 * 57, MAX_CODE_LENGTH = 11 };

/* The length of each token's code; zero for one that has none. */
struct code_lengths {
    uint8_t of[TOKEN_COUNT];
};

static inline uint32_t token_of(uint64_t number)
{
    if (number < DIRECT_TOKENS)
        return (uint32_t)number;
    const uint32_t extra = 62 - (uint32_t)__builtin_clzll(number);
    return DIRECT_TOKENS + 2 * (extra - 6) + (uint32_t)(number >> extra & 1);
}

static inline uint32_t token_extra_bits(uint32_t token)
{
    return token < DIRECT_TOKENS ? 0 : 6 + (token - DIRECT_TOKENS) / 2;
}

struct code_lengths huffman_lengths(const uint64_t counts[TOKEN_COUNT]);

/* Each entry of these two has the length of a code in its low four bits, and above them, */
struct encoder {
    uint16_t by_token[TOKEN_COUNT]; /* the code; */
};
struct decoder {
    uint16_t by_bits[1 << MAX_CODE_LENGTH]; /* the token. */
    uint16_t by_byte[256]; /* The same for short codes of direct tokens, else 0. It stays in the
                              cache. */
};

/* Each returns false if there are no such codes. */
bool encoder_init(struct encoder *encoder, const struct code_lengths *lengths);
bool decoder_init(struct decoder *decoder, const struct code_lengths *lengths);

struct bit_writer {
    struct buffer *out;
    uint64_t bits;
    uint32_t count;
};

void bit_writer_put(struct bit_writer *writer, const struct encoder *encoder, uint64_t number);
void bit_writer_finish(struct bit_writer *writer);

struct bit_reader {
    struct cursor cursor;
    uint64_t bits;
    int64_t count; /* Below zero once it has read past the end. */
};

HOT_INLINE bool bit_reader_failed(const struct bit_reader *reader)
{
    return reader->count < 0 || reader->cursor.failed;
}

/* Leaves at least 56 bits, or all that there are. */
HOT_INLINE void bit_reader_fill(struct bit_reader *reader)
{
    struct cursor ahead = {reader->cursor.next, reader->cursor.end, false, false};
    if (__builtin_expect(cursor_left(&ahead) >= sizeof reader->bits, true)) {
        reader->bits |= cursor_u64(&ahead) << reader->count;
        reader->cursor.next += (63 - reader->count) >> 3;
        reader->count |= 56;
        return;
    }
    for (; reader->count < 56 && cursor_left(&reader->cursor); reader->count += 8)
        reader->bits |= (uint64_t)cursor_u8(&reader->cursor) << reader->count;
}

HOT_INLINE uint64_t bit_reader_take(struct bit_reader *reader, uint32_t count)
{
    const uint64_t taken = reader->bits & ((1ULL << count) - 1);
    reader->bits >>= count;
    reader->count -= count;
    return taken;
}

/* One fill is enough for seven of these. */
HOT_INLINE uint64_t bit_reader_get_filled(struct bit_reader *reader, const struct decoder *decoder)
{
    uint32_t entry = decoder->by_byte[(uint8_t)reader->bits];
    if (__builtin_expect(entry, true)) {
        bit_reader_take(reader, entry & 15);
        return entry >> 4;
    }
    bit_reader_fill(reader);
    entry = decoder->by_bits[reader->bits % countof(decoder->by_bits)];
    bit_reader_take(reader, entry & 15);
    const uint32_t token = entry >> 4, extra = token_extra_bits(token), low = extra / 2;
    uint64_t number =
        (extra ? (2ULL | (token & 1)) << extra : token) | bit_reader_take(reader, low);
    bit_reader_fill(reader);
    number |= bit_reader_take(reader, extra - low) << low;
    bit_reader_fill(reader);
    return number;
}

HOT_INLINE uint64_t bit_reader_get(struct bit_reader *reader, const struct decoder *decoder)
{
    bit_reader_fill(reader);
    return bit_reader_get_filled(reader, decoder);
}
