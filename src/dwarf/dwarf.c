#include "dwarf/dwarf.h"

#include "dwarf/locate.h"
#include "dwarf/names.h"
#include "dwarf/plan.h"

#include <sys/queue.h>

/* Below this size, .debug_info is not worth giving back. */
enum { LARGE_SECTION = 16 * MIB };

struct dwarf {
    struct dwarf_sources sources;
    struct damage damage;
    struct unit_map map;
    struct name_pool *names;
    bool is_corrupt; /* A compressed stream failed, so no answer can be trusted. */
};

struct dwarf *dwarf_create(const struct dwarf_sources *sources, struct arena *arena)
{
    struct dwarf *dwarf =
        ARENA_NEW(arena, struct dwarf, .sources = *sources, .damage.claimed = ATOMIC_FLAG_INIT,
                  .names = name_pool_create(arena));
    dwarf->map.code = &dwarf->sources.code;
    dwarf->map.file = file_create(sources->sections, &dwarf->damage, arena);
    if (sources->alternate)
        dwarf->map.file->alternate = file_create(sources->alternate, &dwarf->damage, arena);
    return dwarf;
}

uint64_t dwarf_size(const struct dwarf *dwarf)
{
    return dwarf->sources.sections->all[SECTION_INFO].size;
}

const struct damage *dwarf_damage(const struct dwarf *dwarf)
{
    return &dwarf->damage;
}

bool dwarf_anticipate(struct dwarf *dwarf)
{
    return sections_take_lead(dwarf->sources.sections, SECTION_INFO);
}

/* A unit that some thread is in. */
struct visit {
    TAILQ_ENTRY(visit) link;
    struct unit *unit;
    waiting_vector waiting;
};

struct run {
    struct dwarf *dwarf;
    const struct dwarf_query *query;
    const struct worker *caller;
    atomic_size_t units_swept;

    pthread_mutex_t lock;
    bool started, gives_back;
    struct plan plan;
    TAILQ_HEAD(, visit) visits; /* In file order. */
};

/* Whether to give back the pages of .debug_info behind the slowest thread. */
static bool should_give_back(const struct run *run)
{
    struct sections *sections = run->dwarf->sources.sections;
    const struct section *info = &sections->all[SECTION_INFO];
    if (info->size < LARGE_SECTION)
        return false;
    if (info->packed.codec == CODEC_NONE)
        return run->query->is_last || run->plan.survey != SURVEY_NONE;
    return run->query->is_last &&
           !abbrev_any_leaves_unit(sections_read_from(sections, SECTION_ABBREV, 0));
}

static void end_visit(struct run *run, struct visit *visit)
{
    LOCK_SCOPE(&run->lock);
    TAILQ_REMOVE(&run->visits, visit, link);
    *visit = (struct visit){0};
}

/* Ends VISIT, if it was one, and begins the next. Returns false if there is none. */
static bool next_visit(struct run *run, struct visit *visit, struct worker *worker)
{
    struct sections *sections = run->dwarf->sources.sections;
    if (visit->unit)
        end_visit(run, visit);
    /* Inflating is the longest job, so every thread but one puts it first. */
    if (worker != run->caller)
        sections_work_ahead(sections);

    LOCK_SCOPE(&run->lock);
    if (!run->started) {
        run->started = true;
        plan_start(&run->plan, worker);
        run->gives_back = should_give_back(run);
    }
    do {
        visit->unit = plan_next(&run->plan, &visit->waiting, worker);
        const struct unit *slowest = (TAILQ_FIRST(&run->visits) ?: visit)->unit;
        if (run->gives_back)
            sections_give_back(sections, SECTION_INFO, slowest ? slowest->offset : UINT64_MAX);
    } while (visit->unit && visit->waiting.count == 0);
    if (visit->unit)
        TAILQ_INSERT_TAIL(&run->visits, visit, link);
    return visit->unit != NULL;
}

static void work(void *context, struct worker *worker)
{
    struct run *run = context;
    const struct dwarf_sources *sources = &run->dwarf->sources;
    const struct dwarf_query *query = run->query;
    const struct job job = {worker, &sources->code, run->dwarf->names, query->detail,
                            query->is_last ? &worker->task : &worker->lasting};
    for (struct visit visit = {0}; next_visit(run, &visit, worker);) {
        sort_pairs(visit.waiting.items, visit.waiting.count, &worker->scratch);
        run->units_swept += !visit.unit->index;
        locate_in_unit(visit.unit, visit.waiting.items, visit.waiting.count, query->locations,
                       &sources->split_finder, &job);
        arena_clear(&worker->task);
    }
    sections_finish(sources->sections);
}

/* Returns whether FILE, if there is one, is whole as far as inflating can tell. */
static bool finish(const struct dwarf_file *file)
{
    if (!file)
        return true;
    const bool sound = sections_finish(file->sections);
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        const struct section *section = &file->sections->all[id];
        if (section->problem) {
            /* This is the cause of whatever else was found. */
            atomic_flag_clear(&file->damage->claimed);
            file_damaged(file, id, section->ready, section->problem);
        }
    }
    return sound;
}

static size_t locate_code(struct dwarf *dwarf, const struct dwarf_query *query,
                          struct worker *worker)
{
    ARENA_SCOPE(&worker->scratch);
    struct run run = {dwarf, query, worker, .lock = PTHREAD_MUTEX_INITIALIZER,
                      .visits = TAILQ_HEAD_INITIALIZER(run.visits)};
    plan_init(&run.plan, &dwarf->map, query->addresses, query->count, query->is_last,
              &worker->scratch);
    const size_t inflaters = sections_backlog(dwarf->sources.sections) > MIB ? SECTION_COUNT : 0;
    pool_share(worker, query->count - 1 + inflaters, work, &run);
    plan_end(&run.plan, worker);
    dwarf->is_corrupt = !finish(dwarf->map.file) || !finish(dwarf->map.file->alternate);

    for (size_t i = 0; dwarf->damage.problem && i < query->count; i++)
        query->locations[i].damaged |= plan_has_lost(&run.plan, i, worker);
    return run.units_swept;
}

size_t dwarf_locate(struct dwarf *dwarf, const struct dwarf_query *query, struct worker *worker)
{
    memset(query->locations, 0, query->count * sizeof *query->locations);
    const struct code *code = &dwarf->sources.code;
    const size_t first = COUNT_BELOW(query->addresses, query->count, code->low);
    const size_t end = COUNT_BELOW(query->addresses, query->count, code->high);
    if (first >= end)
        return 0;

    const struct dwarf_query in_code = {query->addresses + first, end - first,
                                        query->locations + first, query->detail, query->is_last};
    const size_t units_swept = dwarf->is_corrupt ? 0 : locate_code(dwarf, &in_code, worker);
    for (size_t i = 0; dwarf->is_corrupt && i < in_code.count; i++)
        in_code.locations[i] = (struct location){.damaged = true};
    return units_swept;
}
