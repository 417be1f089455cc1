#include "dwarf/plan.h"

#include "dwarf/root.h"
#include "dwarf/unit_code.h"
#include "dwarf/unit_list.h"

#include <sys/param.h>

void plan_init(struct plan *plan, struct unit_map *map, const uint64_t *addresses, size_t count,
               bool is_consuming, struct arena *arena)
{
    *plan = (struct plan){.map = map,
                          .addresses = addresses,
                          .count = count,
                          .is_consuming = is_consuming,
                          .owners = ARENA_ARRAY(arena, uint64_t, count),
                          .spans = ARENA_ARRAY(arena, struct pair, count),
                          .unassigned = count};
}

void plan_init_whole(struct plan *plan, struct unit_map *map)
{
    *plan = (struct plan){.map = map, .is_whole = true};
}

static struct range_map flat_map(const struct unit_map *map, range_vector *ranges,
                                 struct worker *worker)
{
    struct range_map flat = range_map_of(ranges->items, ranges->count);
    range_map_flatten(&flat, file_arena(map->file, worker), &worker->scratch);
    return flat;
}

static void read_aranges(struct unit_map *map, struct worker *worker)
{
    ARENA_SCOPE(&worker->scratch);
    struct range_collector collector = {.code = &map->code, .arena = &worker->scratch};
    ranges_collect_aranges(&collector, map->file, file_arena(map->file, worker));
    if (map->zero.end)
        VECTOR_PUSH(collector.arena, &collector.ranges, map->zero);
    map->aranges = flat_map(map, &collector.ranges, worker);
    map->has_aranges = true;
}

/* Gives UNIT the addresses in RANGE to which it has the best claim. If it YIELDS, as a listed
 * unit's root does, those are only the ones that have no owner. */
static void claim(struct plan *plan, const struct unit *unit, bool yields, struct range range,
                  span_vector *spans, struct arena *arena)
{
    const uint64_t weakest = yields ? RANGE_NONE : unit->offset + 1;
    uint64_t *const owners = plan->owners;
    const size_t first = COUNT_BELOW(plan->addresses, plan->count, range.start);
    if (first == plan->count || plan->addresses[first] >= range.end)
        return;
    const size_t end = first + COUNT_BELOW(plan->addresses + first, plan->count - first, range.end);
    for (size_t i = first; i < end; i++) {
        const size_t start = i;
        size_t unowned = 0;
        for (; i < end && owners[i] >= weakest; i++) {
            unowned += owners[i] == RANGE_NONE;
            owners[i] = unit->offset;
        }
        plan->unassigned -= unowned;
        if (start < i)
            VECTOR_PUSH(arena, spans, (struct pair){start, i});
    }
}

/* The same for a whole plan. The units that had a copy of some function all claim the one that was
 * kept, so a range is handed out only once. */
static void offer(struct plan *plan, const struct unit *unit, bool yields, struct range range,
                  span_vector *spans, struct arena *arena)
{
    for (uint64_t start = range.start, end = 0; start < range.end; start = end) {
        end = range.end;
        const uint64_t listed = range_map_find(&plan->map->aranges, start, &end);
        const uint64_t *offered =
            listed == RANGE_NONE ? table_find(&plan->offered, start) : nullptr;
        if (listed == RANGE_NONE ? !offered || *offered < end : !yields && listed > unit->offset)
            VECTOR_PUSH(arena, spans, (struct pair){start, end});
        if (listed == RANGE_NONE && !offered)
            table_add(&plan->offered, start, ARENA_NEW(&plan->scan_memory, uint64_t, end),
                      &plan->scan_memory);
    }
}

static void scan_root(struct plan *plan, struct unit *unit, span_vector *spans,
                      struct worker *worker)
{
    struct unit_map *map = plan->map;
    const bool is_listed = file_has_arange_set(map->file, unit->offset);
    if (!unit_may_have_code(unit) || (is_listed && plan->scan != SCAN_ALL))
        return;
    const bool yields = is_listed || (unit_read_root(unit, worker) && !unit_has_extent(unit));
    if (yields && plan->scan != SCAN_ALL)
        return;

    ARENA_SCOPE(&worker->scratch);
    struct range_collector collector = {.code = &map->code, .arena = &worker->scratch};
    if (!unit_collect_code(&collector, unit, worker)) {
        map->has_lost_units = true;
        return;
    }
    for (size_t i = 0; i < collector.ranges.count; i++) {
        const struct range range = collector.ranges.items[i];
        (plan->is_whole ? offer : claim)(plan, unit, yields, range, spans, &worker->task);
        if (!plan->is_consuming && !yields && map->aranges.count)
            VECTOR_PUSH(&plan->scan_memory, &plan->unlisted, range);
        if (!plan->is_consuming && plan->scan == SCAN_ALL)
            VECTOR_PUSH(&plan->scan_memory, &plan->roots, range);
    }
}

/* Adds the spans that the tables gave UNIT. */
static void take_spans(struct plan *plan, const struct unit *unit, span_vector *spans,
                       struct arena *arena)
{
    for (; plan->next_span < plan->span_count && plan->spans[plan->next_span].key < unit->end;
         plan->next_span++) {
        const struct pair span = plan->spans[plan->next_span];
        if (span.key != unit->offset)
            file_damaged(unit->file, SECTION_ARANGES, 0, "lists a unit that does not exist");
        if (plan->is_whole) {
            const struct pair *listed = &plan->map->aranges.flat[span.value];
            VECTOR_PUSH(arena, spans, (struct pair){listed[0].key, listed[1].key});
            continue;
        }
        const struct pair indexes = {span.value >> 32, (uint32_t)span.value};
        plan->unassigned -= indexes.value - indexes.key;
        if (span.key == unit->offset)
            VECTOR_PUSH(arena, spans, indexes);
    }
}

uint64_t plan_position(const struct plan *plan)
{
    if (plan->is_consuming && plan->unassigned == 0)
        return UINT64_MAX;
    if (plan->scan != SCAN_NONE)
        return plan->position;
    return plan->next_span < plan->span_count ? plan->spans[plan->next_span].key : UINT64_MAX;
}

struct unit *plan_next(struct plan *plan, span_vector *spans, struct worker *worker)
{
    struct unit *unit = unit_at(plan->map->file, plan_position(plan), worker);
    plan->position = unit ? unit->end : UINT64_MAX;
    if (!unit)
        return nullptr;
    take_spans(plan, unit, spans, &worker->task);
    if (plan->scan != SCAN_NONE)
        scan_root(plan, unit, spans, worker);
    return unit;
}

/* An earlier unit may have claimed some of them. No later one can, so their owners are settled. */
size_t plan_list_waiting(const struct plan *plan, const struct unit *unit, const span_vector *spans,
                         struct pair *waiting)
{
    size_t count = 0;
    for (const struct pair *span = spans->items; span < spans->items + spans->count; span++) {
        for (size_t i = span->key; i < span->value; i++) {
            waiting[count] = (struct pair){plan->addresses[i], i};
            count += plan->owners[i] == unit->offset;
        }
    }
    return count;
}

void plan_end(struct plan *plan, struct worker *worker)
{
    struct unit_map *map = plan->map;
    if (plan->scan != SCAN_NONE && !plan->is_consuming) {
        map->unlisted = flat_map(map, &plan->unlisted, worker);
        map->roots = flat_map(map, &plan->roots, worker);
        map->scanned = plan->scan;
    }
    arena_destroy(&plan->scan_memory);
}

bool plan_has_lost(const struct plan *plan, size_t index, struct worker *worker)
{
    const uint64_t owner = plan->owners[index];
    return owner == RANGE_NONE ? plan->map->has_lost_units
                               : unit_at(plan->map->file, owner, worker)->offset != owner;
}

uint64_t unit_map_owner(const struct unit_map *map, uint64_t address, uint64_t *until,
                        bool *is_listed)
{
    const uint64_t listed = range_map_find(&map->aranges, address, until);
    *is_listed = listed != RANGE_NONE;
    const uint64_t other =
        range_map_find(*is_listed ? &map->unlisted : &map->roots, address, until);
    return MIN(listed, other);
}

/* For a whole plan, a span is an owner and an entry of the flat table. */
static void list_spans(struct plan *plan, struct worker *worker)
{
    const struct range_map *aranges = &plan->map->aranges;
    plan->spans = ARENA_ARRAY(&plan->scan_memory, struct pair, aranges->count);
    for (size_t i = 0; i < aranges->count; i++)
        if (aranges->flat[i].value != RANGE_NONE)
            plan->spans[plan->span_count++] = (struct pair){aranges->flat[i].value, i};
    sort_pairs(plan->spans, plan->span_count, &worker->scratch);
}

/* Fills in the owners and the spans. Returns whether every address is listed. */
static bool look_up(struct plan *plan, struct worker *worker)
{
    const struct unit_map *map = plan->map;
    bool all_listed = true;
    for (size_t first = 0, end = 0; first < plan->count; first = end) {
        const uint64_t address = plan->addresses[first];
        uint64_t until = UINT64_MAX;
        bool is_listed = false;
        const uint64_t owner = unit_map_owner(map, address, &until, &is_listed);
        all_listed &= is_listed;
        do
            plan->owners[end++] = owner;
        while (end < plan->count && plan->addresses[end] < until);
        if (owner != RANGE_NONE)
            plan->spans[plan->span_count++] = (struct pair){owner, (uint64_t)first << 32 | end};
    }
    sort_pairs(plan->spans, plan->span_count, &worker->scratch);
    return all_listed;
}

void plan_start(struct plan *plan, struct worker *worker)
{
    struct unit_map *map = plan->map;
    if (!map->has_aranges)
        read_aranges(map, worker);
    if (plan->is_whole)
        list_spans(plan, worker);
    const enum root_scan needed =
        !plan->is_whole && look_up(plan, worker) ? SCAN_UNLISTED : SCAN_ALL;
    plan->scan = needed > map->scanned ? needed : SCAN_NONE;
}
