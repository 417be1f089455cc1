#include "dwarf/code.h"

struct range_map code_map(const struct code *code, uint64_t tombstone_reach, struct range *ranges,
                          size_t count, struct worker *worker)
{
    if (code->low > tombstone_reach)
        return range_map_of(ranges, count);

    ARENA_SCOPE(&worker->scratch);
    range_vector suspects[FIT_NONE + 1] = {};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].start == 0 || ranges[i].start > tombstone_reach) {
            ranges[kept++] = ranges[i];
        } else {
            const enum code_fit fit = code->fit(code->context, ranges[i], nullptr, worker);
            VECTOR_PUSH(&worker->scratch, &suspects[fit], ranges[i]);
        }
    }
    for (enum code_fit fit = FIT_EXACT; fit < FIT_NONE; fit++)
        for (size_t i = 0; i < suspects[fit].count; i++)
            ranges[kept++] = suspects[fit].items[i];
    return range_map_of(ranges, kept);
}

void contest_enter(struct contest *contest, struct range range, enum code_fit fit)
{
    if (fit < contest->fit)
        *contest = (struct contest){fit, false, range};
    else if (fit == contest->fit && fit != FIT_WEAK_NAME)
        contest->is_tied = true;
}
