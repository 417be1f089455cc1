/* usage: inflate FILE
 *
 * Inflates .debug_info, piece by piece into one buffer, and does nothing else. No answer
 * from a compressed file can come sooner. Fails if the section is not compressed. */
#include "base/memory.h"
#include "elf/image.h"
#include "elf/inflater.h"

#include <sys/param.h>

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
    for (uint64_t done = 0; done < packed.inflated_size; done += sizeof piece)
        if (!inflater_read(inflater, piece, MIN(sizeof piece, packed.inflated_size - done)))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
