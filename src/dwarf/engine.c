#include "dwarf/engine.h"

#include "dwarf/inlines.h"
#include "dwarf/locals.h"
#include "dwarf/locate.h"
#include "dwarf/plan.h"
#include "dwarf/root.h"
#include "dwarf/unit_list.h"
#include "dwarf/variables.h"
#include "dwarf/zero.h"
#include "elf/sections_pages.h"

#include <sys/param.h>
#include <sys/queue.h>

/* Below this size, .debug_info is not worth giving back. */
enum { LARGE_SECTION = 16 * MIB };

struct engine {
    struct source source;
    struct engine_input input;
    struct file_owner owner;
    struct unit_map map;
    struct name_pool *names;
    struct variables variables; /* Its items are NULL until they are asked for. */
    bool is_corrupt;            /* A compressed stream failed, so no answer can be trusted. */
};

/* A unit that some thread is in. */
struct visit {
    TAILQ_ENTRY(visit) link;
    struct unit *unit;
    waiting_vector waiting;
};

/* A query that is under way. */
struct lookup {
    struct engine *engine;
    const struct source_query *query;
    bool is_consuming;
    const struct worker *caller;
    atomic_size_t units_swept;

    pthread_mutex_t lock;
    bool started, gives_back;
    struct plan plan;
    TAILQ_HEAD(, visit) visits; /* In file order. */
};

/* Whether to give back the pages of .debug_info behind the slowest thread. */
static bool should_give_back(const struct lookup *lookup)
{
    struct sections *sections = lookup->engine->input.sections;
    const struct section *info = &sections->all[SECTION_INFO];
    if (info->size < LARGE_SECTION)
        return false;
    if (info->packed.codec == CODEC_NONE)
        return lookup->is_consuming || lookup->plan.scan != SCAN_NONE;
    return lookup->is_consuming &&
           !abbrev_any_leaves_unit(sections_read_from(sections, SECTION_ABBREV, 0));
}

static void end_visit(struct lookup *lookup, struct visit *visit)
{
    LOCK_SCOPE(&lookup->lock);
    TAILQ_REMOVE(&lookup->visits, visit, link);
    *visit = (struct visit){0};
}

/* Ends VISIT, if it was one, and begins the next. Returns false if there is none. */
static bool next_visit(struct lookup *lookup, struct visit *visit, struct worker *worker)
{
    struct sections *sections = lookup->engine->input.sections;
    if (visit->unit)
        end_visit(lookup, visit);
    /* Inflating is the longest job, so every thread but one puts it first. */
    if (worker != lookup->caller)
        sections_work_ahead(sections);

    LOCK_SCOPE(&lookup->lock);
    if (!lookup->started) {
        lookup->started = true;
        plan_start(&lookup->plan, worker);
        lookup->gives_back = should_give_back(lookup);
    }
    do {
        visit->unit = plan_next(&lookup->plan, &visit->waiting, worker);
        const struct unit *slowest = (TAILQ_FIRST(&lookup->visits) ?: visit)->unit;
        if (lookup->gives_back)
            sections_give_back(sections, SECTION_INFO, slowest ? slowest->offset : UINT64_MAX);
    } while (visit->unit && visit->waiting.count == 0);
    if (visit->unit)
        TAILQ_INSERT_TAIL(&lookup->visits, visit, link);
    return visit->unit != NULL;
}

/* One that keeps what it learns. */
static struct job job_for(const struct engine *engine, const struct source_query *query,
                          struct worker *worker)
{
    const struct engine_input *input = &engine->input;
    struct arena *answers = file_arena(engine->map.file, worker);
    return (struct job){worker,        &input->code,   engine->names,
                        query->detail, query->wording, &input->split_finder,
                        input->bias,   answers,        answers};
}

static void work(void *context, struct worker *worker)
{
    struct lookup *lookup = context;
    struct job job = job_for(lookup->engine, lookup->query, worker);
    if (lookup->is_consuming)
        job.memory = &worker->task;
    for (struct visit visit = {0}; next_visit(lookup, &visit, worker);) {
        sort_pairs(visit.waiting.items, visit.waiting.count, &worker->scratch);
        lookup->units_swept += !visit.unit->index;
        locate_in_unit(visit.unit, visit.waiting.items, visit.waiting.count,
                       lookup->query->locations, &job);
        if (lookup->is_consuming)
            visit.unit->index = NULL;
        arena_clear(&worker->task);
    }
    sections_finish(lookup->engine->input.sections);
}

/* Returns whether FILE, if there is one, is whole as far as inflating can tell. */
static bool finish(const struct unit_file *file)
{
    if (!file)
        return true;
    const bool sound = sections_finish(file->sections);
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        const struct section *section = &file->sections->all[id];
        if (section->problem) {
            /* This is the cause of whatever else was found. */
            atomic_flag_clear(&file->owner->is_damage_claimed);
            file_damaged(file, id, section->ready, section->problem);
        }
    }
    return sound;
}

static size_t look_up(struct engine *engine, const struct source_query *query, bool is_consuming,
                      struct worker *worker)
{
    struct lookup lookup = {engine,
                            query,
                            is_consuming,
                            worker,
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .visits = TAILQ_HEAD_INITIALIZER(lookup.visits)};
    if (engine->input.code.low == 0 && !engine->map.has_aranges) {
        const struct job job = job_for(engine, query, worker);
        engine->map.zero = zero_find_owner(engine->map.file, &job);
    }
    plan_init(&lookup.plan, &engine->map, query->addresses, query->count, is_consuming,
              &worker->scratch);
    const size_t inflaters = sections_backlog(engine->input.sections) > MIB ? SECTION_COUNT : 0;
    pool_share(worker, query->count - 1 + inflaters, work, &lookup);
    plan_end(&lookup.plan, worker);
    engine->is_corrupt = !finish(engine->map.file) || !finish(engine->map.file->alternate);

    for (size_t i = 0; engine->owner.damage.problem && i < query->count; i++)
        query->locations[i].damaged |= plan_has_lost(&lookup.plan, i, worker);
    return lookup.units_swept;
}

/* The part of QUERY that lies in the code, in the DWARF's addresses. */
static struct source_query in_code(const struct engine_input *input, struct source_query query,
                                   struct arena *scratch)
{
    const size_t first = COUNT_BELOW(query.addresses, query.count, input->code.low - input->bias);
    const size_t end = COUNT_BELOW(query.addresses, query.count, input->code.high - input->bias);
    query.addresses += first;
    query.locations += first;
    query.count = first < end ? end - first : 0;
    if (input->bias) {
        uint64_t *shifted = ARENA_ARRAY(scratch, uint64_t, query.count);
        for (size_t i = 0; i < query.count; i++)
            shifted[i] = query.addresses[i] + input->bias;
        query.addresses = shifted;
    }
    return query;
}

static size_t answer(struct engine *engine, const struct source_query *whole, bool is_consuming,
                     struct worker *worker)
{
    ARENA_SCOPE(&worker->scratch);
    memset(whole->locations, 0, whole->count * sizeof *whole->locations);
    const struct source_query query = in_code(&engine->input, *whole, &worker->scratch);
    const size_t units_swept =
        engine->is_corrupt || query.count == 0 ? 0 : look_up(engine, &query, is_consuming, worker);
    for (size_t i = 0; engine->is_corrupt && i < query.count; i++)
        query.locations[i] = (struct location){.damaged = true};
    return units_swept;
}

static size_t locate(struct source *source, const struct source_query *query, struct worker *worker)
{
    return answer((struct engine *)source, query, false, worker);
}

static size_t consume(struct source *source, const struct source_query *query,
                      struct worker *worker)
{
    return answer((struct engine *)source, query, true, worker);
}

static struct locals locals(struct source *source, const struct frame *frame, struct worker *worker)
{
    struct outer_frame *outer = (struct outer_frame *)frame;
    if (!outer->locals.items)
        outer->locals = locals_read(outer->die, worker);
    /* These may be the first strings to come from the alternate file. */
    return finish(((struct engine *)source)->map.file->alternate) ? outer->locals
                                                                  : (struct locals){0};
}

/* All the units, while their variables are being read. */
struct census {
    const struct engine *engine;
    variable_vector *variables;
};

static void collect_variables(void *context, size_t index, struct worker *worker)
{
    const struct census *census = context;
    const struct job job = job_for(census->engine, &(struct source_query){0}, worker);
    struct unit *unit = census->engine->map.file->units.items[index].unit;
    if (unit_is_type(unit) || unit->root == unit->end || !unit_open(unit, worker))
        return;
    struct split_search search = {0};
    if (unit->split_name && (unit = split_find(unit, &search, job.split_finder, worker)))
        job.split_finder->use(job.split_finder->context, &search, worker);
    if (unit)
        variables_collect(&census->variables[index], unit, &job);
}

static struct variables variables(struct source *source, struct worker *worker)
{
    struct engine *engine = (struct engine *)source;
    struct unit_file *file = engine->map.file;
    if (!engine->variables.items) {
        const struct job job = job_for(engine, &(struct source_query){0}, worker);
        unit_at(file, source->size - 1, worker);
        struct census census = {engine,
                                ARENA_ZEROS(job.answers, variable_vector, file->units.count)};
        pool_for(worker, file->units.count, collect_variables, &census);
        engine->variables = variables_join(census.variables, file->units.count, &job);
    }
    return finish(file) && finish(file->alternate) ? engine->variables : (struct variables){0};
}

static bool anticipate(struct source *source)
{
    return sections_take_lead(((struct engine *)source)->input.sections, SECTION_INFO);
}

static struct source_damage damage(const struct source *source)
{
    return ((const struct engine *)source)->owner.damage;
}

static void close_engine(struct source *source)
{
    const struct engine_input *input = &((struct engine *)source)->input;
    sections_close(input->sections);
    if (input->alternate)
        sections_close(input->alternate);
}

struct source *engine_create(const struct engine_input *input, const struct shared_arena *memory,
                             struct worker *worker)
{
    static const struct source_methods methods = {locate,     consume, locals,      variables,
                                                  anticipate, damage,  close_engine};
    struct arena *arena = shared_arena_part(memory, worker);
    struct engine *engine =
        ARENA_NEW(arena, struct engine, {&methods, input->sections->all[SECTION_INFO].size}, *input,
                  {memory, ATOMIC_FLAG_INIT, {0}}, .names = name_pool_create(arena));
    engine->map.code = input->code;
    engine->map.code.low = MAX(input->code.low, 1);
    engine->map.file = file_create(input->sections, &engine->owner, arena);
    if (input->alternate)
        engine->map.file->alternate = file_create(input->alternate, &engine->owner, arena);
    return &engine->source;
}
