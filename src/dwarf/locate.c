#include "dwarf/locate.h"

#include "dwarf/inlines.h"
#include "dwarf/lines.h"

struct unit_index {
    struct line_index *lines; /* NULL if the unit is damaged. */
    struct sweep *sweep;      /* NULL if nothing needs functions. */
    struct function_cache functions;
};

static struct unit_index *index_unit(struct unit *unit, const struct split_finder *finder,
                                     const struct job *job)
{
    struct unit_index *index = ARENA_ZEROS(job->memory, struct unit_index, 1);
    const bool sound = job->detail == DETAIL_LINES ? unit_read_root(unit, job->worker)
                                                   : unit_open(unit, job->worker);
    if (!sound || !(index->lines = line_index_create(unit, job)))
        return index;
    if (job->detail == DETAIL_LINES && !line_index_has_twins(index->lines))
        return index;

    /* Without its split unit a skeleton may still have frames: -fsplit-dwarf-inlining. */
    struct unit *body = (unit->split_name ? split_find(unit, finder, job->worker) : NULL) ?: unit;
    if (unit_open(body, job->worker)) {
        index->sweep = sweep_create(body, line_index_dead_reach(index->lines), job);
        index->functions.unit = body;
    } else {
        index->lines = NULL;
    }
    return index;
}

static void mark_damaged(const struct pair *waiting, size_t count, struct location *locations)
{
    for (size_t i = 0; i < count; i++)
        locations[waiting[i].value].damaged = true;
}

static void locate_frames(struct unit_index *index, struct swept_function *function,
                          const struct pair *waiting, size_t count, struct location *locations,
                          const struct job *job)
{
    inlines_prepare(function, count, job);
    const struct frame *frame = NULL;
    uint64_t until = 0;
    for (size_t i = 0; i < count; i++) {
        if (waiting[i].key >= until) {
            until = UINT64_MAX;
            frame = inlines_find(function, waiting[i].key, &until, &index->functions, job);
        }
        /* A line without its frames would put inlined code in the wrong function. */
        locations[waiting[i].value] = (struct location){.frame = frame, .damaged = !frame};
    }
}

/* A function at a time, or a gap between two. Twins need the function to find their lines. */
static void locate_by_function(struct unit_index *index, const struct pair *waiting, size_t count,
                               struct location *locations, const struct job *job)
{
    for (size_t run = 0; count > 0; waiting += run, count -= run) {
        struct swept_function *function = NULL;
        uint64_t until = UINT64_MAX;
        const bool sound = sweep_find(index->sweep, waiting->key, &function, &until, job);
        run = pairs_run(waiting, count, until);
        if (!sound)
            mark_damaged(waiting, run, locations);
        if (function && job->detail != DETAIL_LINES)
            locate_frames(index, function, waiting, run, locations, job);
        if (line_index_has_twins(index->lines))
            line_index_locate(index->lines, function ? function->die : (struct die_ref){0}, waiting,
                              run, locations, job);
    }
}

void locate_in_unit(struct unit *unit, const struct pair *waiting, size_t count,
                    struct location *locations, const struct split_finder *finder,
                    const struct job *job)
{
    if (!unit->index)
        unit->index = index_unit(unit, finder, job);
    struct unit_index *index = unit->index;
    if (!index->lines) {
        mark_damaged(waiting, count, locations);
        return;
    }
    if (index->sweep)
        locate_by_function(index, waiting, count, locations, job);
    if (!line_index_has_twins(index->lines))
        line_index_locate(index->lines, (struct die_ref){0}, waiting, count, locations, job);
}
