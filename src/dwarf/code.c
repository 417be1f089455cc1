#include "dwarf/code.h"

struct range_map code_map(const struct code *code, struct range *ranges, size_t count,
                          struct arena *scratch)
{
    if (code->low == 0) {
        ARENA_SCOPE(scratch);
        range_vector at_zero = {0};
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            if (ranges[i].start == 0)
                VECTOR_PUSH(scratch, &at_zero, ranges[i]);
            else
                ranges[kept++] = ranges[i];
        }
        for (size_t i = 0; i < at_zero.count; i++)
            ranges[kept + i] = at_zero.items[i];
    }
    return range_map_of(ranges, count);
}
