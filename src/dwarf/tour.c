#include "dwarf/tour.h"

#include "elf/sections_pages.h"

#include <sys/queue.h>

/* Below this size, .debug_info is not worth giving back. */
enum { LARGE_SECTION = 16 * MIB };

/* A unit that some thread is in. */
struct visit {
    TAILQ_ENTRY(visit) link;
    struct unit *unit;
    waiting_vector waiting;
};

/* A tour that is under way. */
struct progress {
    const struct tour *tour;
    struct plan *plan;
    struct sections *sections;
    atomic_size_t units_swept;

    pthread_mutex_t lock;
    bool started, gives_back;
    TAILQ_HEAD(, visit) visits; /* In file order. */
};

/* Whether to give back the pages of .debug_info behind the slowest thread. */
static bool should_give_back(const struct progress *progress)
{
    struct sections *sections = progress->sections;
    const struct section *info = &sections->all[SECTION_INFO];
    if (info->size < LARGE_SECTION)
        return false;
    if (info->packed.codec == CODEC_NONE)
        return progress->tour->is_consuming || progress->plan->scan != SCAN_NONE;
    return progress->tour->is_consuming &&
           !abbrev_any_leaves_unit(sections_read_from(sections, SECTION_ABBREV, 0));
}

static void end_visit(struct progress *progress, struct visit *visit)
{
    LOCK_SCOPE(&progress->lock);
    TAILQ_REMOVE(&progress->visits, visit, link);
    *visit = (struct visit){0};
}

/* Ends VISIT, if it was one, and begins the next. Returns false if there is none. */
static bool next_visit(struct progress *progress, struct visit *visit, struct worker *worker)
{
    struct sections *sections = progress->sections;
    if (visit->unit)
        end_visit(progress, visit);
    /* Inflating is the longest job, so every thread but one puts it first. */
    if (worker != progress->tour->job.worker)
        sections_work_ahead(sections);

    LOCK_SCOPE(&progress->lock);
    if (!progress->started) {
        progress->started = true;
        plan_start(progress->plan, worker);
        progress->gives_back = should_give_back(progress);
    }
    do {
        visit->unit = plan_next(progress->plan, &visit->waiting, worker);
        const struct unit *slowest = (TAILQ_FIRST(&progress->visits) ?: visit)->unit;
        if (progress->gives_back)
            sections_give_back(sections, SECTION_INFO, slowest ? slowest->offset : UINT64_MAX);
    } while (visit->unit && visit->waiting.count == 0 && !progress->plan->is_whole);
    if (visit->unit)
        TAILQ_INSERT_TAIL(&progress->visits, visit, link);
    return visit->unit != NULL;
}

static void work(void *context, struct worker *worker)
{
    struct progress *progress = context;
    const struct tour *tour = progress->tour;
    struct job job = tour->job;
    job.worker = worker;
    job.answers = file_arena(tour->plan->map->file, worker);
    job.memory = tour->is_consuming ? &worker->task : job.answers;
    for (struct visit visit = {0}; next_visit(progress, &visit, worker);) {
        sort_pairs(visit.waiting.items, visit.waiting.count, &worker->scratch);
        progress->units_swept += !visit.unit->index;
        tour->visit(tour->context, visit.unit, &visit.waiting, &job);
        if (tour->is_consuming)
            visit.unit->index = NULL;
        arena_clear(&worker->task);
    }
    sections_finish(progress->sections);
}

size_t tour_run(const struct tour *tour)
{
    struct progress progress = {tour, tour->plan, tour->plan->map->file->sections,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .visits = TAILQ_HEAD_INITIALIZER(progress.visits)};
    const size_t inflaters = sections_backlog(progress.sections) > MIB ? SECTION_COUNT : 0;
    pool_share(tour->job.worker, tour->most_threads - 1 + inflaters, work, &progress);
    plan_end(tour->plan, tour->job.worker);
    return progress.units_swept;
}
