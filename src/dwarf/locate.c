#include "dwarf/locate.h"

#include "dwarf/inlines.h"
#include "dwarf/lines.h"
#include "dwarf/root.h"

struct unit_index {
    struct line_index *lines; /* NULL if the unit is damaged. */
    bool needs_functions;
    struct sweep *sweep; /* NULL unless it does. */
    struct function_cache functions;
    struct unit *split;
    struct split_search split_search;
    struct contest zero;
};

static struct unit_index *index_unit(struct unit *unit, const struct job *job)
{
    struct unit_index *index = ARENA_ZEROS(job->memory, struct unit_index, 1);
    const bool sound = job->detail == DETAIL_LINES ? unit_read_root(unit, job->worker)
                                                   : unit_open(unit, job->worker);
    if (sound && (index->lines = line_index_create(unit, job)))
        index->needs_functions = job->detail != DETAIL_LINES ||
                                 line_index_has_duplicates(index->lines) ||
                                 line_index_starts_at_zero(index->lines);
    return index;
}

/* Sets the sweep to the unit that has the DIEs. Until its split unit turns up, that is the
 * skeleton, which may have frames of its own: -fsplit-dwarf-inlining. */
static void choose_body(struct unit_index *index, struct unit *unit, const struct job *job)
{
    const struct split_finder *finder = job->split_finder;
    if (unit->split_name && !index->split)
        index->split = split_find(unit, &index->split_search, finder, job->worker);
    if (index->split)
        finder->use(finder->context, &index->split_search, job->worker);

    struct unit *body = index->split ?: unit;
    if (body == index->functions.unit)
        return;
    if (unit_open(body, job->worker)) {
        index->sweep = sweep_create(body, line_index_tombstone_reach(index->lines), job);
        index->functions = (struct function_cache){.unit = body};
        if (line_index_starts_at_zero(index->lines))
            index->zero = line_index_settle_zero(index->lines, index->sweep, job);
    } else {
        *index = (struct unit_index){0};
    }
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

/* A function at a time, or a gap between two. ICF duplicates need the function to find their lines.
 */
static void locate_by_function(struct unit_index *index, const struct pair *waiting, size_t count,
                               struct location *locations, const struct job *job)
{
    for (size_t span = 0; count > 0; waiting += span, count -= span) {
        struct swept_function *function = NULL;
        uint64_t until = UINT64_MAX;
        const bool sound = sweep_find(index->sweep, waiting->key, &function, &until, job);
        span = pairs_below(waiting, count, until);
        if (!sound)
            mark_damaged(waiting, span, locations);
        if (function && job->detail != DETAIL_LINES)
            locate_frames(index, function, waiting, span, locations, job);
        if (line_index_has_duplicates(index->lines))
            line_index_locate(index->lines, function ? function->die : (struct die_ref){0}, waiting,
                              span, locations, job);
    }
}

static struct unit_index *prepare(struct unit *unit, const struct job *job)
{
    if (!unit->index)
        unit->index = index_unit(unit, job);
    if (unit->index->needs_functions)
        choose_body(unit->index, unit, job);
    return unit->index;
}

struct unit *locate_body(struct unit *unit, const struct job *job)
{
    const struct unit_index *index = prepare(unit, job);
    return !index->sweep ? NULL : unit->split_name ? index->split : unit;
}

struct contest locate_claim_to_zero(struct unit *unit, const struct job *job)
{
    const struct unit_index *index = prepare(unit, job);
    return index->lines && line_index_starts_at_zero(index->lines) ? index->zero : CONTEST_START;
}

void locate_in_unit(struct unit *unit, const struct pair *waiting, size_t count,
                    struct location *locations, const struct job *job)
{
    struct unit_index *index = prepare(unit, job);
    if (!index->lines) {
        mark_damaged(waiting, count, locations);
        return;
    }
    if (index->sweep)
        locate_by_function(index, waiting, count, locations, job);
    if (!line_index_has_duplicates(index->lines))
        line_index_locate(index->lines, (struct die_ref){0}, waiting, count, locations, job);
}
