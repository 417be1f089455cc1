/* usage: inflate FILE
 *
 * Inflates .debug_info, piece by piece into one buffer, on one thread, and does nothing else. Fails
 * if the section is not compressed. */
#include "base/memory.h"
#include "elf/image.h"
#include "elf/inflater.h"

int main(int argc, char **argv)
{
    struct image image;
    struct image_section section;
    struct packed packed;
    if (argc != 2 || image_open(&image, argv[1]) ||
        !image_find_section(&image, ".debug_info", &section) ||
        packed_read(&packed, image.elf, section.handle, section.name) || packed.codec == CODEC_NONE)
        return EXIT_FAILURE;

    static uint8_t piece[512 * KIB];
    struct inflater *inflater = inflater_create(&packed);
    ssize_t size = 0;
    while ((size = inflater_read(inflater, piece, sizeof piece)) > 0) {
    }
    return size < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
