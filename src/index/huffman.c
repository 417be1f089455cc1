#include "index/huffman.h"

#include <sys/param.h>

/* The lightest of COUNT nodes that has no parent yet, or COUNT if there is none. */
static size_t lightest(const uint64_t *weights, const size_t *parents, size_t count)
{
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (weights[i] && !parents[i] && (best == count || weights[i] < weights[best]))
            best = i;
    return best;
}

/* Returns the longest. No token counts as rarer than FLOOR. */
static uint32_t build_tree(struct code_lengths *lengths, const uint64_t *counts, uint64_t floor)
{
    uint64_t weights[2 * TOKEN_COUNT];
    size_t parents[2 * TOKEN_COUNT] = {};
    for (size_t i = 0; i < TOKEN_COUNT; i++)
        weights[i] = counts[i] ? MAX(counts[i], floor) : 0;
    for (size_t count = TOKEN_COUNT;; count++) {
        const size_t first = lightest(weights, parents, count);
        parents[first] = count;
        const size_t second = lightest(weights, parents, count);
        if (second == count) {
            parents[first] = 0;
            break;
        }
        parents[second] = count;
        weights[count] = weights[first] + weights[second];
    }

    uint32_t longest = 0;
    for (size_t i = 0; i < TOKEN_COUNT; i++) {
        uint32_t length = 0;
        for (size_t node = i; parents[node]; node = parents[node])
            length++;
        lengths->of[i] = (uint8_t)(counts[i] ? MAX(length, 1) : 0);
        longest = MAX(longest, length);
    }
    return longest;
}

struct code_lengths huffman_lengths(const uint64_t counts[TOKEN_COUNT])
{
    uint64_t total = 0;
    for (size_t i = 0; i < TOKEN_COUNT; i++)
        total += counts[i];
    struct code_lengths lengths;
    for (uint64_t floor = total >> (MAX_CODE_LENGTH + 1);
         build_tree(&lengths, counts, floor) > MAX_CODE_LENGTH;)
        floor += floor / 2 + 1;
    return lengths;
}

/* Canonical codes, as deflate has them: by length and then by token, each with its first bit
 * lowest. */
bool encoder_init(struct encoder *encoder, const struct code_lengths *lengths)
{
    uint32_t next[MAX_CODE_LENGTH + 2] = {};
    for (size_t token = 0; token < TOKEN_COUNT; token++) {
        if (lengths->of[token] > MAX_CODE_LENGTH)
            return false;
        next[lengths->of[token] + 1] += lengths->of[token] > 0;
    }
    for (size_t length = 2; length <= MAX_CODE_LENGTH; length++)
        next[length] = (next[length] + next[length - 1]) << 1;
    for (size_t token = 0; token < TOKEN_COUNT; token++) {
        const uint32_t length = lengths->of[token], code = length ? next[length]++ : 0;
        if (code >> length)
            return false;
        uint32_t reversed = 0;
        for (uint32_t bit = 0; bit < length; bit++)
            reversed = reversed << 1 | (code >> bit & 1);
        encoder->by_token[token] = (uint16_t)(reversed << 4 | length);
    }
    return true;
}

bool decoder_init(struct decoder *decoder, const struct code_lengths *lengths)
{
    struct encoder encoder;
    if (!encoder_init(&encoder, lengths))
        return false;
    memset(decoder, 0, sizeof *decoder);
    for (uint32_t token = 0; token < TOKEN_COUNT; token++) {
        const uint32_t length = lengths->of[token];
        for (size_t bits = encoder.by_token[token] >> 4; length && bits < countof(decoder->by_bits);
             bits += 1U << length)
            decoder->by_bits[bits] = (uint16_t)(token << 4 | length);
    }
    for (size_t byte = 0; byte < countof(decoder->by_byte); byte++) {
        const uint16_t entry = decoder->by_bits[byte];
        decoder->by_byte[byte] = (entry & 15) <= 8 && entry >> 4 < DIRECT_TOKENS ? entry : 0;
    }
    return true;
}

/* At most 32. */
static void put_bits(struct bit_writer *writer, uint64_t bits, uint32_t count)
{
    writer->bits |= (bits & ((1ULL << count) - 1)) << writer->count;
    writer->count += count;
    if (writer->count >= 32) {
        const uint32_t word = htole32((uint32_t)writer->bits);
        buffer_add(writer->out, TEXT_OF_OBJECT(word));
        writer->bits >>= 32;
        writer->count -= 32;
    }
}

void bit_writer_put(struct bit_writer *writer, const struct encoder *encoder, uint64_t number)
{
    const uint32_t token = token_of(number), extra = token_extra_bits(token);
    put_bits(writer, encoder->by_token[token] >> 4, encoder->by_token[token] & 15);
    if (extra) {
        put_bits(writer, number, extra / 2);
        put_bits(writer, number >> extra / 2, extra - extra / 2);
    }
}

void bit_writer_finish(struct bit_writer *writer)
{
    const uint32_t word = htole32((uint32_t)writer->bits);
    buffer_add(writer->out, (struct text){(const char *)&word, howmany(writer->count, 8)});
}
