#include "base/build_id.h"

struct build_id_hex build_id_to_hex(struct text bytes)
{
    struct build_id_hex hex = {{}};
    struct buffer buffer = {.items = hex.digits, .capacity = sizeof hex.digits};
    for (size_t i = 0; i < bytes.size && i < MAX_BUILD_ID_SIZE; i++)
        buffer_add_hex(&buffer, (uint8_t)bytes.data[i], 2);
    return hex;
}

bool build_id_from_hex(struct build_id *id, struct text hex)
{
    id->size = 0;
    if (hex.size < 4 || hex.size % 2 || hex.size / 2 > MAX_BUILD_ID_SIZE)
        return false;
    for (size_t i = 0; i < hex.size / 2; i++) {
        struct text digits = {hex.data + 2 * i, 2};
        uint64_t byte = 0;
        if (!text_take_digits(&digits, 16, &byte) || digits.size)
            return false;
        id->bytes[i] = (char)byte;
    }
    id->size = hex.size / 2;
    return true;
}
