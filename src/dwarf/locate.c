#include "dwarf/locate.h"

#include "dwarf/inlines.h"
#include "dwarf/lines.h"
#include "dwarf/root.h"

#include <sys/param.h>

enum {
    /* A unit with more addresses than a few slices have is shared out among idle threads. */
    SLICE_SIZE = 1024,
    FEW_SLICES = 4,
    FUNCTION_LOCKS = 64,
};

struct unit_index {
    struct line_index *lines; /* Null if the unit is damaged. */
    bool needs_functions;
    struct sweep *sweep; /* Null unless it does. */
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
        *index = (struct unit_index){};
    }
}

static void mark_damaged(const struct pair *waiting, size_t count, struct location *locations)
{
    for (size_t i = 0; i < count; i++)
        locations[waiting[i].value].damaged = true;
}

/* One thread's means of answering in a unit. */
struct locator {
    const struct unit_index *index;
    struct location *locations;
    struct function_cache *functions;
    pthread_mutex_t *function_locks; /* Null unless other threads are in the unit too. */
    const struct job *job;
};

static void locate_frames(const struct locator *locator, struct swept_function *function,
                          const struct pair *waiting, size_t count)
{
    pthread_mutex_t *locks = locator->function_locks;
    const size_t lock = (uintptr_t)function / sizeof *function % FUNCTION_LOCKS;
    if (locks)
        pthread_mutex_lock(&locks[lock]);
    inlines_prepare(function, count, locator->job);
    const struct frame *frame = nullptr;
    uint64_t until = 0;
    for (size_t i = 0; i < count; i++) {
        if (waiting[i].key >= until) {
            until = UINT64_MAX;
            frame =
                inlines_find(function, waiting[i].key, &until, locator->functions, locator->job);
        }
        /* A line without its frames would put inlined code in the wrong function. */
        locator->locations[waiting[i].value] = (struct location){.frame = frame, .damaged = !frame};
    }
    if (locks)
        pthread_mutex_unlock(&locks[lock]);
}

/* A function at a time, or a gap between two. ICF duplicates need the function to find
 * their lines. */
static void locate_by_function(const struct locator *locator, const struct pair *waiting,
                               size_t count)
{
    const struct unit_index *index = locator->index;
    const struct job *job = locator->job;
    for (size_t span = 0; count > 0; waiting += span, count -= span) {
        struct swept_function *function = nullptr;
        uint64_t until = UINT64_MAX;
        const bool sound = sweep_find(index->sweep, waiting->key, &function, &until, job);
        span = pairs_below(waiting, count, until);
        if (!sound)
            mark_damaged(waiting, span, locator->locations);
        if (function && job->detail != DETAIL_LINES)
            locate_frames(locator, function, waiting, span);
        if (line_index_has_duplicates(index->lines))
            line_index_locate(index->lines, function ? function->die : (struct die_ref){}, waiting,
                              span, locator->locations, job);
    }
}

static void locate(const struct locator *locator, const struct pair *waiting, size_t count)
{
    const struct unit_index *index = locator->index;
    if (index->sweep)
        locate_by_function(locator, waiting, count);
    if (!line_index_has_duplicates(index->lines))
        line_index_locate(index->lines, (struct die_ref){}, waiting, count, locator->locations,
                          locator->job);
}

/* A unit that is being shared out. */
struct slicing {
    struct locator owner;
    const struct pair *waiting;
    size_t count;
    atomic_size_t next;
};

/* What a helper learns of a function outlasts its turn, so it goes in the module's memory. */
static void locate_slices(void *context, struct worker *worker)
{
    struct slicing *slicing = context;
    struct locator locator = slicing->owner;
    struct job job = *locator.job;
    struct function_cache functions = {.unit = locator.functions->unit};
    if (worker != job.worker) {
        job.worker = worker;
        job.memory = job.answers = shared_arena_part(job.module_memory, worker);
        locator.functions = &functions;
        locator.job = &job;
    }
    for (size_t first; (first = atomic_fetch_add(&slicing->next, SLICE_SIZE)) < slicing->count;)
        locate(&locator, slicing->waiting + first, MIN(slicing->count - first, SLICE_SIZE));
}

static void share_out(struct locator owner, const struct pair *waiting, size_t count)
{
    pthread_mutex_t locks[FUNCTION_LOCKS];
    for (size_t i = 0; i < FUNCTION_LOCKS; i++)
        locks[i] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    owner.function_locks = locks;
    if (owner.index->sweep)
        sweep_prepare(owner.index->sweep, waiting, count, owner.job);
    line_index_prepare(owner.index->lines, owner.job);
    pool_share(owner.job->worker, count / SLICE_SIZE / FEW_SLICES, locate_slices,
               &(struct slicing){owner, waiting, count, 0});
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
    return !index->sweep ? nullptr : unit->split_name ? index->split : unit;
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
    const struct locator locator = {index, locations, &index->functions, nullptr, job};
    if (!index->lines)
        mark_damaged(waiting, count, locations);
    else if (count < (size_t)FEW_SLICES * SLICE_SIZE)
        locate(&locator, waiting, count);
    else
        share_out(locator, waiting, count);
}
