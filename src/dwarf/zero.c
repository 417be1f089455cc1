#include "dwarf/zero.h"

#include "dwarf/locate.h"
#include "dwarf/unit_code.h"
#include "dwarf/unit_list.h"

/* The lowest ranges above 0 of two different units. */
struct lowest {
    struct range first, second;
};

static void note_range(struct lowest *lowest, struct range range)
{
    if (range.start < lowest->first.start) {
        if (range.value != lowest->first.value)
            lowest->second = lowest->first;
        lowest->first = range;
    } else if (range.start < lowest->second.start && range.value != lowest->first.value) {
        lowest->second = range;
    }
}

/* Whether the code of another unit starts inside RANGE, as it cannot in a real section. */
static bool is_overlapped(const struct lowest *lowest, struct range range)
{
    return (range.value == lowest->first.value ? lowest->second : lowest->first).start < range.end;
}

struct range zero_find_owner(struct unit_file *file, const struct job *job)
{
    struct worker *worker = job->worker;
    const struct code *code = job->code;
    VECTOR(struct unit *) claimants = {};
    const struct range none = {UINT64_MAX, UINT64_MAX, RANGE_NONE};
    struct lowest lowest = {none, none};
    for (struct unit *unit = unit_at(file, 0, worker); unit;
         unit = unit_at(file, unit->end, worker)) {
        ARENA_SCOPE(&worker->scratch);
        struct range_collector collector = {.code = code, .arena = &worker->scratch};
        unit_collect_code(&collector, unit, worker);
        bool may_fit = false;
        for (size_t i = 0; i < collector.ranges.count; i++) {
            const struct range range = collector.ranges.items[i];
            if (range.start > 0)
                note_range(&lowest, range);
            else
                may_fit = may_fit || code->fit(code->context, range, nullptr, worker) != FIT_NONE;
        }
        if (may_fit)
            VECTOR_PUSH(job->memory, &claimants, unit);
    }

    struct contest contest = CONTEST_START;
    for (size_t i = 0; i < claimants.count; i++) {
        const struct contest own = locate_claim_to_zero(claimants.items[i], job);
        const struct range range = {0, own.best.end, claimants.items[i]->offset};
        if (own.fit <= FIT_NAME || !is_overlapped(&lowest, range))
            contest_enter(&contest, range, own.fit);
    }
    return contest_is_won(&contest) ? contest.best : (struct range){};
}
