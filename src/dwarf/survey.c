#include "dwarf/survey.h"

#include "base/console.h"
#include "dwarf/locate.h"
#include "dwarf/tour.h"
#include "dwarf/variables.h"

#include <sys/param.h>

enum {
    ADDRESSES_AT_ONCE = 1024, /* So that they stay in the cache. */
    MAX_STRETCH_RUNS = 4096,
    MAX_RANGE_SIZE = 1024 * MIB,
};

struct unit_survey {
    const struct unit *unit;
    VECTOR(struct stretch) stretches;
    variable_vector variables;
    bool lacks_split;
};

struct surveying {
    pthread_mutex_t lock;
    struct arena memory;
    VECTOR(struct unit_survey) units;
    double shown_at;
};

/* One thread's, while it is in a unit. */
struct surveyor {
    struct unit_survey found;
    struct pair waiting[ADDRESSES_AT_ONCE];
    struct location locations[ADDRESSES_AT_ONCE];
    struct run runs[MAX_STRETCH_RUNS + ADDRESSES_AT_ONCE];
    size_t run_count;
};

static bool is_same(const struct location *a, const struct location *b)
{
    return a->frame == b->frame && a->place.file == b->place.file &&
           a->place.line == b->place.line && a->place.column == b->place.column &&
           a->discriminator == b->discriminator && a->isa == b->isa && a->flags == b->flags;
}

static void end_stretch(struct surveyor *surveyor, uint64_t end, const struct job *job)
{
    const struct run *runs =
        arena_copy(job->answers, surveyor->runs, surveyor->run_count * sizeof *runs);
    VECTOR_PUSH(job->answers, &surveyor->found.stretches,
                (struct stretch){runs->start, end - job->bias, runs, surveyor->run_count});
    surveyor->run_count = 0;
}

static void survey_range(struct surveyor *surveyor, struct unit *unit, uint64_t start, uint64_t end,
                         const struct job *job)
{
    for (size_t count = 0; start < end; start += count) {
        count = MIN(end - start, ADDRESSES_AT_ONCE);
        for (size_t i = 0; i < count; i++)
            surveyor->waiting[i] = (struct pair){start + i, i};
        memset(surveyor->locations, 0, count * sizeof *surveyor->locations);
        locate_in_unit(unit, surveyor->waiting, count, surveyor->locations, job);

        struct run *next = surveyor->runs + surveyor->run_count;
        for (size_t i = 0; i < count; i++)
            if (next == surveyor->runs || !is_same(&next[-1].location, &surveyor->locations[i]))
                *next++ = (struct run){start + i - job->bias, surveyor->locations[i]};
        surveyor->run_count = (size_t)(next - surveyor->runs);
        if (surveyor->run_count >= MAX_STRETCH_RUNS || start + count == end)
            end_stretch(surveyor, start + count, job);
    }
}

static void hand_in(struct surveying *surveying, const struct unit_survey *found)
{
    LOCK_SCOPE(&surveying->lock);
    VECTOR_PUSH(&surveying->memory, &surveying->units, *found);
    const struct sections *sections = found->unit->file->sections;
    if (clock_seconds() - surveying->shown_at > 0.2) {
        surveying->shown_at = clock_seconds();
        console_progress("%s: %.0f%%", sections->path,
                         100.0 * (double)found->unit->offset /
                             (double)sections->all[SECTION_INFO].size);
    }
}

static void survey_unit(void *context, struct unit *unit, const span_vector *ranges,
                        const struct job *job)
{
    if (!unit_may_have_code(unit))
        return;
    struct surveyor *surveyor = ARENA_ARRAY(job->memory, struct surveyor, 1);
    surveyor->found = (struct unit_survey){.unit = unit};
    surveyor->run_count = 0;
    for (size_t i = 0; i < ranges->count;) {
        const uint64_t start = ranges->items[i].key;
        uint64_t end = start;
        for (; i < ranges->count && ranges->items[i].key <= end; i++)
            end = MAX(end, ranges->items[i].value);
        end = MIN(end, job->code->high);
        if (start < end && end - start > MAX_RANGE_SIZE)
            unit_damaged(unit, unit->offset, "range of code longer than 1 GiB");
        else
            survey_range(surveyor, unit, start, end, job);
    }
    struct unit *body = locate_body(unit, job);
    if (body)
        variables_collect(&surveyor->found.variables, body, job);
    surveyor->found.lacks_split = !body && unit->state != UNIT_DAMAGED && unit->split_name;
    hand_in(context, &surveyor->found);
}

typedef VECTOR(struct stretch) stretch_vector;

/* Adds the parts of a STRETCH that its UNIT has turned out to own. */
static void add_owned(stretch_vector *owned, const struct stretch *stretch, const struct unit *unit,
                      const struct unit_map *map, const struct job *job)
{
    for (uint64_t start = stretch->start, end = 0; start < stretch->end; start = end) {
        end = stretch->end + job->bias;
        const uint64_t owner = unit_map_owner(map, start + job->bias, &end, &(bool){});
        end -= job->bias;
        const size_t first = COUNT_AT_MOST(stretch->runs, stretch->count, start) - 1;
        if (owner == unit->offset)
            VECTOR_PUSH(&job->worker->scratch, owned,
                        (struct stretch){start, end, stretch->runs + first,
                                         COUNT_BELOW(stretch->runs, stretch->count, end) - first});
    }
}

static struct survey join(const struct surveying *surveying, const struct unit_map *map,
                          const struct job *job)
{
    struct arena *scratch = &job->worker->scratch;
    ARENA_SCOPE(scratch);
    const size_t count = surveying->units.count;
    struct pair *order = ARENA_ARRAY(scratch, struct pair, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct pair){surveying->units.items[i].unit->offset, i};
    sort_pairs(order, count, scratch);

    struct survey survey = {};
    variable_vector *variables = ARENA_ARRAY(scratch, variable_vector, count);
    stretch_vector owned = {};
    for (size_t i = 0; i < count; i++) {
        const struct unit_survey *found = &surveying->units.items[order[i].value];
        variables[i] = found->variables;
        if (found->lacks_split && !survey.missing)
            survey.missing = found->unit->split_name;
        for (size_t at = 0; at < found->stretches.count; at++)
            add_owned(&owned, &found->stretches.items[at], found->unit, map, job);
    }
    survey.variables = variables_join(variables, count, job);

    order = ARENA_ARRAY(scratch, struct pair, owned.count);
    for (size_t i = 0; i < owned.count; i++)
        order[i] = (struct pair){owned.items[i].start, i};
    sort_pairs(order, owned.count, scratch);
    struct stretch *stretches = ARENA_ARRAY(job->answers, struct stretch, owned.count);
    for (; survey.count < owned.count; survey.count++)
        stretches[survey.count] = owned.items[order[survey.count].value];
    survey.stretches = stretches;
    return survey;
}

struct survey survey_file(struct unit_map *map, const struct job *job)
{
    struct surveying surveying = {PTHREAD_MUTEX_INITIALIZER, .shown_at = clock_seconds()};
    struct plan plan;
    plan_init_whole(&plan, map);
    tour_run(&(struct tour){&plan, *job, true, false, survey_unit, &surveying});
    const struct survey survey = join(&surveying, map, job);
    arena_destroy(&surveying.memory);
    return survey;
}
