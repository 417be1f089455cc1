#include "module/call_map.h"

#include "module/instructions.h"

#include <sys/param.h>

enum {
    SAMPLES = 8192,
    /* The code of one program is no further apart, and a map of more would be too large. */
    MAX_PAGES = 256 * KIB,
};

static uint64_t instruction_alignment(uint16_t machine)
{
    return machine == EM_AARCH64 ? 4 : machine == EM_ARM || machine == EM_RISCV ? 2 : 1;
}

/* Returns false if nothing is known. The stride is odd, so that it comes to every place in
 * a page. */
static bool sample(struct call_map *map, const struct binary *binary)
{
    const uint64_t alignment = instruction_alignment(binary->image.header.e_machine);
    const uint64_t places = map->page_count * SMALLEST_PAGE / alignment,
                   stride = places / SAMPLES | 1;
    uint64_t tried = 0, calls = 0;
    for (uint64_t place = 0; place < places; place += stride, tried++) {
        const enum call_end end = instructions_call_end(binary, map->start + place * alignment);
        if (end == CALL_UNKNOWN)
            return false;
        calls += end == CALL_ENDS_HERE;
    }
    map->pass_rate = (double)calls / (double)tried;
    return calls > 0;
}

struct call_map *call_map_of(struct binary *binary)
{
    if (!binary->call_map) {
        uint64_t low = UINT64_MAX, high = 0;
        for (size_t i = 0; i < binary->layout.segments.count; i++) {
            const GElf_Phdr *segment = &binary->layout.segments.items[i];
            low = segment->p_flags & PF_X ? MIN(low, segment->p_vaddr) : low;
            high = segment->p_flags & PF_X ? MAX(high, segment->p_vaddr + segment->p_memsz) : high;
        }
        const uint64_t pages = low < high ? high / SMALLEST_PAGE - low / SMALLEST_PAGE + 1 : 0;
        struct call_map *map = binary->call_map = ARENA_NEW(
            binary->layout.arena, struct call_map, low - low % SMALLEST_PAGE, .page_count = pages);
        if (pages && pages <= MAX_PAGES && sample(map, binary))
            map->columns = ARENA_ZEROS(binary->layout.arena, const uint64_t *, SMALLEST_PAGE);
    }
    return binary->call_map->columns ? binary->call_map : nullptr;
}

const uint64_t *call_map_column(struct binary *binary, uint64_t offset)
{
    struct call_map *map = binary->call_map;
    uint64_t *bits = ARENA_ZEROS(binary->layout.arena, uint64_t, howmany(map->page_count, 64));
    for (uint64_t page = 0; page < map->page_count; page++)
        if (instructions_call_end(binary, map->start + page * SMALLEST_PAGE + offset) ==
            CALL_ENDS_HERE)
            bits[page / 64] |= 1ULL << page % 64;
    return map->columns[offset] = bits;
}
