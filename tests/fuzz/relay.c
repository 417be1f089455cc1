/* Fuzzes inflating in relays against plain inflation. An input is a byte that picks the codec, the
 * sizes and the turns; three bytes of inflated size; and the stream. */
#include "../unit/relayed.h"
#include "base/cursor.h"
#include "base/memory.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor cursor = {data, data + size, false, false};
    const uint8_t choice = cursor_u8(&cursor);
    const uint64_t inflated_size = cursor_unsigned(&cursor, 3) % MIB;
    const struct packed packed = {choice & 1 ? CODEC_ZSTD : CODEC_ZLIB, cursor.next,
                                  cursor_left(&cursor), inflated_size};
    if (inflated_size == 0)
        return 0;
    AUTO_FREE uint8_t *wanted = memory_allocate(inflated_size);
    AUTO_FREE uint8_t *got = memory_allocate(inflated_size);
    const bool is_sound = inflate_plainly(&packed, wanted);
    if (inflate_by_relay(&packed, got, choice, 0, &(uint64_t){}) != is_sound ||
        (is_sound && memcmp(got, wanted, inflated_size) != 0))
        abort();
    return 0;
}
