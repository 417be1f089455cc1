/* Fuzzes decompression. An input is a byte that picks the codec and the size of a piece,
 * two bytes of inflated size, and the stream. After a first byte of 255, that is also
 * read as a whole file. */
#include "elf/inflater.h"
#include "elf/sections_find.h"
#include "elf/sections_pages.h"
#include "elf/sections_read.h"
#include "elf/unpack.h"
#include "harness.h"

#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static void close_if_open(int descriptor)
{
    if (descriptor >= 0)
        close(descriptor);
}

static void read_file(const struct packed *bytes)
{
    const int file = memfd_create("input", 0);
    if (write(file, bytes->data, bytes->size) != (ssize_t)bytes->size)
        abort();
    close_if_open(unpack_file(file, &(const char *){}));
    struct image image;
    if (!image_map(&image, file, &(struct origin){.path = "input"})) {
        struct arena arena = {};
        struct sections *sections = sections_of(&image, false, &arena);
        if (sections_exist(&image) && sections_backlog(sections) < MIB) {
            sections_string(sections, SECTION_STR, 0);
            sections_give_back(sections, SECTION_INFO, 0);
            sections_finish(sections);
            close_if_open(unpack_sections(&image));
        }
        sections_close(sections);
        arena_destroy(&arena);
        image_close(&image);
    }
    close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct cursor cursor = {data, data + size, false, false};
    const uint8_t choice = cursor_u8(&cursor);
    const uint16_t inflated_size = cursor_u16(&cursor);
    const struct packed packed = {choice & 1 ? CODEC_ZSTD : CODEC_ZLIB, cursor.next,
                                  cursor_left(&cursor), inflated_size};
    if (inflated_size == 0)
        return 0;

    struct arena arena = {};
    struct sections *sections = sections_create("input", false, &arena);
    sections_add(sections, SECTION_STR, packed, &arena);
    const struct cursor whole = sections_read_from(sections, SECTION_STR, 0);
    if (sections_finish(sections) == whole.failed)
        abort();

    /* Pieces of any size must give what the whole does. */
    uint8_t *pieces = arena_allocate(&arena, inflated_size);
    struct inflater *inflater = inflater_create(&packed);
    const size_t step = 1 + (choice >> 1) * 37U;
    bool sound = true;
    for (size_t done = 0; sound && done < inflated_size; done += step) {
        const size_t piece = MIN(step, inflated_size - done);
        sound = inflater_read(inflater, pieces + done, piece) == (ssize_t)piece;
    }
    if (sound && !whole.failed && memcmp(pieces, whole.next, inflated_size) != 0)
        abort();
    inflater_destroy(inflater);
    sections_close(sections);
    arena_destroy(&arena);

    if (choice == UINT8_MAX)
        read_file(&packed);
    return 0;
}
