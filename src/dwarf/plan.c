#include "dwarf/plan.h"

#include <sys/param.h>

void plan_init(struct plan *plan, struct unit_map *map, const uint64_t *addresses, size_t count,
               bool is_last, struct arena *arena)
{
    *plan = (struct plan){.map = map,
                          .addresses = addresses,
                          .count = count,
                          .is_last = is_last,
                          .owners = ARENA_ARRAY(arena, uint64_t, count),
                          .runs = ARENA_ARRAY(arena, struct pair, count),
                          .unassigned = count};
}

static struct range_map flat_map(const struct unit_map *map, range_vector *ranges,
                                 struct worker *worker)
{
    struct range_map flat =
        code_map(map->code, CODE_SECTION, 0, ranges->items, ranges->count, worker);
    range_map_flatten(&flat, &worker->lasting, &worker->scratch);
    return flat;
}

static void read_listed(struct unit_map *map, struct worker *worker)
{
    ARENA_SCOPE(&worker->scratch);
    struct range_collector collector = {.code = map->code, .arena = &worker->scratch};
    ranges_collect_listed(&collector, map->file, &worker->lasting);
    map->listed = flat_map(map, &collector.ranges, worker);
    map->has_listed = true;
}

/* Gives UNIT the addresses in RANGE to which it has the best claim. */
static void claim(struct plan *plan, const struct unit *unit, bool is_listed, struct range range,
                  waiting_vector *waiting, struct arena *arena)
{
    for (size_t i = COUNT_BELOW(plan->addresses, plan->count, range.start);
         i < plan->count && plan->addresses[i] < range.end; i++) {
        if (is_listed ? plan->owners[i] == RANGE_NONE : plan->owners[i] > unit->offset) {
            plan->owners[i] = unit->offset;
            VECTOR_PUSH(arena, waiting, (struct pair){plan->addresses[i], i});
        }
    }
}

static void survey_unit(struct plan *plan, struct unit *unit, waiting_vector *waiting,
                        struct worker *worker)
{
    struct unit_map *map = plan->map;
    const bool is_listed = file_lists_unit(map->file, unit->offset);
    if (unit_is_type(unit) || unit->root == unit->end || (is_listed && plan->survey != SURVEY_ALL))
        return;

    ARENA_SCOPE(&worker->scratch);
    struct range_collector collector = {.code = map->code, .arena = &worker->scratch};
    if (!unit_read_root(unit, worker) ||
        !ranges_collect(&collector, unit, &unit->extent, unit->offset)) {
        map->has_lost_units = true;
        return;
    }
    for (size_t i = 0; i < collector.ranges.count; i++) {
        const struct range range = collector.ranges.items[i];
        claim(plan, unit, is_listed, range, waiting, &worker->task);
        if (!plan->is_last && !is_listed && map->listed.count)
            VECTOR_PUSH(&plan->survey_memory, &plan->unlisted, range);
        if (!plan->is_last && plan->survey == SURVEY_ALL)
            VECTOR_PUSH(&plan->survey_memory, &plan->roots, range);
    }
}

/* Adds the addresses that the tables gave UNIT, less any that an earlier one has claimed. */
static void take_runs(struct plan *plan, const struct unit *unit, waiting_vector *waiting,
                      struct arena *arena)
{
    for (; plan->next_run < plan->run_count && plan->runs[plan->next_run].key < unit->end;
         plan->next_run++) {
        const struct pair run = plan->runs[plan->next_run];
        if (run.key != unit->offset)
            file_damaged(unit->file, SECTION_ARANGES, 0, "lists a unit that does not exist");
        for (size_t i = run.value >> 32; i < (uint32_t)run.value; i++)
            if (plan->owners[i] == unit->offset)
                VECTOR_PUSH(arena, waiting, (struct pair){plan->addresses[i], i});
    }
}

struct unit *plan_next(struct plan *plan, waiting_vector *waiting, struct worker *worker)
{
    if (plan->survey == SURVEY_NONE)
        plan->position =
            plan->next_run < plan->run_count ? plan->runs[plan->next_run].key : UINT64_MAX;
    struct unit *unit = plan->is_last && plan->unassigned == 0
                            ? NULL
                            : file_unit_at(plan->map->file, plan->position, worker);
    plan->position = unit ? unit->end : UINT64_MAX;
    if (!unit)
        return NULL;
    take_runs(plan, unit, waiting, &worker->task);
    if (plan->survey != SURVEY_NONE)
        survey_unit(plan, unit, waiting, worker);
    plan->unassigned -= waiting->count;
    return unit;
}

void plan_end(struct plan *plan, struct worker *worker)
{
    struct unit_map *map = plan->map;
    if (plan->survey != SURVEY_NONE && !plan->is_last) {
        map->unlisted = flat_map(map, &plan->unlisted, worker);
        map->roots = flat_map(map, &plan->roots, worker);
        map->surveyed = plan->survey;
    }
    arena_destroy(&plan->survey_memory);
}

bool plan_has_lost(const struct plan *plan, size_t index, struct worker *worker)
{
    const uint64_t owner = plan->owners[index];
    return owner == RANGE_NONE ? plan->map->has_lost_units
                               : file_unit_at(plan->map->file, owner, worker)->offset != owner;
}

/* Where code starts at address 0, a unit's claim depends on the units after it. */
static void survey_beforehand(struct unit_map *map, struct worker *worker)
{
    struct plan plan = {.map = map, .survey = SURVEY_ALL};
    while (plan_next(&plan, &(waiting_vector){0}, worker)) {
    }
    plan_end(&plan, worker);
}

/* Fills in the owners and the runs. Returns whether every address is listed. */
static bool look_up(struct plan *plan, struct worker *worker)
{
    const struct unit_map *map = plan->map;
    bool all_listed = true;
    for (size_t first = 0, end = 0; first < plan->count; first = end) {
        const uint64_t address = plan->addresses[first];
        uint64_t until = UINT64_MAX;
        const uint64_t listed = range_map_find(&map->listed, address, &until);
        const uint64_t other =
            range_map_find(listed == RANGE_NONE ? &map->roots : &map->unlisted, address, &until);
        const uint64_t owner = MIN(listed, other);
        all_listed &= listed != RANGE_NONE;
        do
            plan->owners[end++] = owner;
        while (end < plan->count && plan->addresses[end] < until);
        if (owner != RANGE_NONE)
            plan->runs[plan->run_count++] = (struct pair){owner, (uint64_t)first << 32 | end};
    }
    sort_pairs(plan->runs, plan->run_count, &worker->scratch);
    return all_listed;
}

void plan_start(struct plan *plan, struct worker *worker)
{
    struct unit_map *map = plan->map;
    if (!map->has_listed) {
        read_listed(map, worker);
        if (map->code->low == 0)
            survey_beforehand(map, worker);
    }
    const enum survey needed = look_up(plan, worker) ? SURVEY_UNLISTED : SURVEY_ALL;
    plan->survey = needed > map->surveyed ? needed : SURVEY_NONE;
}
