#include "base/range_map.h"

#include <sys/param.h>

/* Flattening costs about as much as this many scans of the list. */
enum { SCANS_PER_FLATTENING = 24 };

/* A min-heap of positions in the list: its top is the range that answers. */
struct heap {
    size_t *items;
    size_t count;
};

static void heap_push(struct heap *heap, size_t item)
{
    size_t at = heap->count++;
    for (; at > 0 && heap->items[(at - 1) / 2] > item; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = item;
}

static void heap_pop(struct heap *heap)
{
    const size_t item = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (heap->items[child] > item)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = item;
}

void range_map_flatten(struct range_map *map, struct arena *home, struct arena *scratch)
{
    if (!map->list)
        return;
    ARENA_SCOPE(scratch);
    const struct range *list = map->list;
    const size_t count = map->count;
    struct pair *starts = ARENA_ARRAY(scratch, struct pair, count);
    for (size_t i = 0; i < count; i++)
        starts[i] = (struct pair){list[i].start, i};
    sort_pairs(starts, count, scratch);

    struct heap open = {ARENA_ARRAY(scratch, size_t, count), 0};
    struct pair *flat = ARENA_ARRAY(scratch, struct pair, 2 * count);
    size_t size = 0;
    for (size_t next = 0; next < count || open.count;) {
        /* The answer can change only where a range starts, or the one that answers ends. */
        const uint64_t address = MIN(next < count ? starts[next].key : UINT64_MAX,
                                     open.count ? list[open.items[0]].end : UINT64_MAX);
        while (next < count && starts[next].key == address)
            heap_push(&open, starts[next++].value);
        while (open.count && list[open.items[0]].end <= address)
            heap_pop(&open);
        const uint64_t value = open.count ? list[open.items[0]].value : RANGE_NONE;
        if (size == 0 || flat[size - 1].value != value)
            flat[size++] = (struct pair){address, value};
    }
    *map = (struct range_map){.flat = arena_copy(home, flat, size * sizeof *flat), .count = size};
}

void range_map_expect(struct range_map *map, size_t lookups, struct arena *home,
                      struct arena *scratch)
{
    if (map->list && (map->lookups += lookups) > SCANS_PER_FLATTENING)
        range_map_flatten(map, home, scratch);
}

uint64_t range_map_find(const struct range_map *map, uint64_t address, uint64_t *until)
{
    if (!map->list) {
        const size_t passed = COUNT_AT_MOST(map->flat, map->count, address);
        if (passed < map->count)
            *until = MIN(*until, map->flat[passed].key);
        return passed ? map->flat[passed - 1].value : RANGE_NONE;
    }

    /* A range that starts at or below ADDRESS wraps round to a large distance. */
    uint64_t distance = *until - address - 1;
    uint64_t value = RANGE_NONE;
    for (const struct range *range = map->list; range < map->list + map->count; range++) {
        if (address - range->start < range->end - range->start) {
            distance = MIN(distance, range->end - address - 1);
            value = range->value;
            break;
        }
        distance = MIN(distance, range->start - address - 1);
    }
    *until = address + distance + 1;
    return value;
}
