#include "dwarf/tour.h"

#include "dwarf/cold.h"
#include "elf/sections_pages.h"

#include <sys/queue.h>

enum {
    /* Below this size, .debug_info is not worth giving back. */
    LARGE_SECTION = 16 * MIB,
    MAX_HEADER_SIZE = 64,
};

/* A unit that some thread is in. */
struct visit {
    TAILQ_ENTRY(visit) link;
    struct unit *unit;
    span_vector spans;
};

/* A tour that is under way. */
struct progress {
    const struct tour *tour;
    struct plan *plan;
    struct sections *sections;
    atomic_size_t units_swept;

    pthread_mutex_t lock;
    bool started, gives_back;
    struct cold_units cold;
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

static void start(struct progress *progress, struct worker *worker)
{
    progress->started = true;
    struct unit_map *map = progress->plan->map;
    const bool is_first = !map->has_aranges;
    plan_start(progress->plan, worker);
    if (is_first && progress->tour->is_conversing)
        progress->cold = cold_units_choose(map->file, &map->aranges, worker);
    if ((progress->gives_back = should_give_back(progress)))
        sections_start_rolling(progress->sections, SECTION_INFO);
}

/* What came of one turn at the plan. */
struct turn {
    enum { TURN_VISITS, TURN_PASSES, TURN_WAITS, TURN_ENDS } outcome;
    bool has_more;
    uint64_t position; /* Of the next unit, */
    uint64_t slowest;  /* and of the first that is still needed. */
};

/* May begin VISIT. Whatever takes time is left for afterwards. */
static struct turn take_turn(struct progress *progress, struct visit *visit, struct worker *worker)
{
    struct plan *plan = progress->plan;
    LOCK_SCOPE(&progress->lock);
    if (!progress->started)
        start(progress, worker);

    struct turn turn = {TURN_WAITS, .position = plan_position(plan)};
    if (!sections_would_wait(progress->sections, SECTION_INFO, turn.position, MAX_HEADER_SIZE)) {
        struct unit *unit = plan_next(plan, &visit->spans, worker);
        const bool visits = unit && (visit->spans.count || plan->is_whole ||
                                     cold_units_find(&progress->cold, unit));
        turn = (struct turn){visits ? TURN_VISITS
                             : unit ? TURN_PASSES
                                    : TURN_ENDS,
                             plan_has_more(plan), plan_position(plan), 0};
        if (visits) {
            visit->unit = unit;
            TAILQ_INSERT_TAIL(&progress->visits, visit, link);
        }
    }
    const struct visit *first = TAILQ_FIRST(&progress->visits);
    turn.slowest = first ? first->unit->offset : plan->position;
    return turn;
}

/* Returns false if there is none. */
static bool next_visit(struct progress *progress, struct visit *visit, struct worker *worker)
{
    struct sections *sections = progress->sections;
    struct turn turn;
    do {
        turn = take_turn(progress, visit, worker);
        if (progress->gives_back)
            sections_give_back(sections, SECTION_INFO, turn.slowest);
        if (turn.outcome == TURN_WAITS)
            sections_read(sections, SECTION_INFO, turn.position, MAX_HEADER_SIZE);
    } while (turn.outcome == TURN_PASSES || turn.outcome == TURN_WAITS);
    if (turn.has_more && turn.outcome == TURN_VISITS)
        pool_ask_for_help(worker);
    return turn.outcome == TURN_VISITS;
}

static void end_visit(struct progress *progress, struct visit *visit)
{
    LOCK_SCOPE(&progress->lock);
    TAILQ_REMOVE(&progress->visits, visit, link);
    *visit = (struct visit){};
}

static void work(void *context, struct worker *worker)
{
    struct progress *progress = context;
    const struct tour *tour = progress->tour;
    struct job job = tour->job;
    job.worker = worker;
    job.answers = file_arena(tour->plan->map->file, worker);
    job.memory = tour->is_consuming ? &worker->task : job.answers;
    for (struct visit visit = {};; end_visit(progress, &visit)) {
        /* Inflating is the longest job, so every thread but one puts it first. */
        if (worker != tour->job.worker)
            sections_work_ahead(progress->sections);
        if (!next_visit(progress, &visit, worker))
            break;
        sort_pairs(visit.spans.items, visit.spans.count, &worker->scratch);
        const bool is_new = !visit.unit->index;
        tour->visit(tour->context, visit.unit, &visit.spans, &job);
        progress->units_swept += is_new && visit.unit->index;
        if (tour->is_consuming)
            visit.unit->index = nullptr;
        struct shelf *shelf = cold_units_find(&progress->cold, visit.unit);
        if (shelf)
            cold_unit_put_away(visit.unit, shelf, worker);
        arena_clear(&worker->task);
    }
    sections_finish(progress->sections);
}

size_t tour_run(const struct tour *tour)
{
    struct progress progress = {tour, tour->plan, tour->plan->map->file->sections,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .visits = TAILQ_HEAD_INITIALIZER(progress.visits)};
    pool_share(tour->job.worker, sections_most_threads(progress.sections), work, &progress);
    plan_end(tour->plan, tour->job.worker);
    shelves_tidy(progress.sections, SECTION_INFO, !tour->is_conversing);
    return progress.units_swept;
}
