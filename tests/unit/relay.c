/* usage: relay zlib|zstd STREAM PLAIN
 *
 * A relay must give the bytes of the file PLAIN, whatever its sizes and however its threads take
 * turns. Of a damaged stream it must say what plain inflation does. Prints the most that came from
 * scouts in a run on one thread, in percent. */
#include "base/memory.h"
#include "base/text.h"
#include "relayed.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { SEEDS = 12 };

static struct text map_file(const char *path)
{
    const int file = open(path, O_RDONLY);
    if (file < 0)
        err(EXIT_FAILURE, "%s", path);
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    const char *data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (data == MAP_FAILED)
        err(EXIT_FAILURE, "%s", path);
    return (struct text){data, size};
}

static void check_damaged(struct packed packed, uint64_t seed)
{
    uint64_t random = seed, adopted = 0;
    AUTO_FREE uint8_t *copy = memcpy(memory_allocate(packed.size), packed.data, packed.size);
    packed.data = copy;
    if (seed % 6 == 0)
        packed.size -= 1 + random_below(&random, seed ? packed.size / 2 : 1);
    else if (seed % 6 == 1)
        packed.inflated_size += seed == 1 ? 1 : UINT64_MAX;
    else
        copy[seed == 2 ? packed.size - 1 : random_below(&random, packed.size)] ^= 1 << seed % 8;
    AUTO_FREE uint8_t *wanted = memory_allocate(packed.inflated_size);
    AUTO_FREE uint8_t *got = memory_allocate(packed.inflated_size);
    const bool is_sound = inflate_plainly(&packed, wanted);
    if (inflate_by_relay(&packed, got, seed, seed % 2, &adopted) != is_sound ||
        (is_sound && memcmp(got, wanted, packed.inflated_size) != 0))
        errx(EXIT_FAILURE, "seed %" PRIu64 ": the damaged stream is read otherwise", seed);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(EXIT_FAILURE, "usage: relay zlib|zstd STREAM PLAIN");
    const struct text stream = map_file(argv[2]), plain = map_file(argv[3]);
    const struct packed packed = {strcmp(argv[1], "zstd") == 0 ? CODEC_ZSTD : CODEC_ZLIB,
                                  (const uint8_t *)stream.data, stream.size, plain.size};
    uint64_t most = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        AUTO_FREE uint8_t *got = memory_zeros(plain.size);
        const size_t threads = seed % 2 ? 0 : 1 + seed / 2 % MAX_TEST_THREADS;
        uint64_t adopted = 0;
        if (!inflate_by_relay(&packed, got, seed, threads, &adopted) ||
            memcmp(got, plain.data, plain.size) != 0)
            errx(EXIT_FAILURE, "seed %" PRIu64 ": wrong bytes", seed);
        most = MAX(most, threads ? 0 : adopted);
        check_damaged(packed, seed);
    }
    printf("%" PRIu64 "\n", 100 * most / plain.size);
    return EXIT_SUCCESS;
}
