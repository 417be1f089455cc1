#include "dwarf/cold.h"

#include "dwarf/root.h"

#include <sys/param.h>

enum {
    /* In a smaller section, the memory is not worth the time. */
    LARGE_SECTION = 64 * MIB,
    /* A shelf itself takes about so much. */
    SHELF_COST = 64 * KIB,
    /* More would save memory, and cost time: see the benchmark. */
    COLD_PERCENT = 42,
};

/* Up to the next that .debug_aranges lists. */
static uint64_t size_of(const struct unit_file *file, size_t set)
{
    const uint64_t end = set + 1 < file->arange_set_count ? file->arange_sets[set + 1].key
                                                          : file->sections->all[SECTION_INFO].size;
    return end - file->arange_sets[set].key;
}

/* The units that are large enough: their bytes of code for each mebibyte to be saved, in order, and
 * the numbers of their sets. */
static struct pair *rank(const struct unit_file *file, const struct range_map *aranges,
                         size_t *count, struct arena *scratch)
{
    struct pair *units = ARENA_ZEROS(scratch, struct pair, file->arange_set_count);
    for (const struct pair *range = aranges->flat; range + 1 < aranges->flat + aranges->count;
         range++) {
        const size_t set = COUNT_BELOW(file->arange_sets, file->arange_set_count, range->value);
        if (set < file->arange_set_count)
            units[set].key += range[1].key - range->key;
    }
    *count = 0;
    for (size_t set = 0; set < file->arange_set_count; set++)
        if (size_of(file, set) > 2ULL * SHELF_COST)
            units[(*count)++] =
                (struct pair){units[set].key * MIB / (size_of(file, set) - SHELF_COST), set};
    sort_pairs(units, *count, scratch);
    return units;
}

struct cold_units cold_units_choose(struct unit_file *file, const struct range_map *aranges,
                                    struct worker *worker)
{
    const struct section *info = &file->sections->all[SECTION_INFO];
    if (info->size < LARGE_SECTION || info->packed.codec != CODEC_ZLIB)
        return (struct cold_units){};
    ARENA_SCOPE(&worker->scratch);
    size_t candidates = 0, count = 0;
    struct pair *units = rank(file, aranges, &candidates, &worker->scratch);
    for (uint64_t size = 0; count < candidates && size < info->size / 100 * COLD_PERCENT; count++) {
        units[count].key = units[count].value;
        size += size_of(file, units[count].value);
    }
    sort_pairs(units, count, &worker->scratch);

    struct arena *arena = file_arena(file, worker);
    uint64_t *offsets = ARENA_ARRAY(arena, uint64_t, count);
    struct shelf *shelves = ARENA_ARRAY(arena, struct shelf, count);
    for (size_t i = 0; i < count; i++) {
        offsets[i] = file->arange_sets[units[i].value].key;
        shelves[i] = (struct shelf){offsets[i], .end = offsets[i] + size_of(file, units[i].value)};
    }
    shelves_plan(file->sections, SECTION_INFO, shelves, count);
    return (struct cold_units){offsets, shelves, count};
}

struct shelf *cold_units_find(const struct cold_units *cold, const struct unit *unit)
{
    const size_t at = COUNT_BELOW(cold->offsets, cold->count, unit->offset);
    /* If it ends sooner than was thought, the shelf holds others too. */
    return at < cold->count && cold->offsets[at] == unit->offset &&
                   cold->shelves[at].end <= unit->end
               ? &cold->shelves[at]
               : nullptr;
}

void cold_unit_put_away(struct unit *unit, struct shelf *shelf, struct worker *worker)
{
    if (!unit_read_root(unit, worker) || unit_cursor(unit, unit->root).failed)
        return;
    /* Whoever reads its DIEs has opened it first, which takes this lock. */
    LOCK_SCOPE(&unit->lock);
    if (unit->state == UNIT_HAS_ROOT) {
        unit->shelf = shelf;
        shelf_put_away(shelf);
    }
}
