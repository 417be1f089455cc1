#include "dwarf/engine.h"

#include "dwarf/inlines.h"
#include "dwarf/locals.h"
#include "dwarf/locate.h"
#include "dwarf/plan.h"
#include "dwarf/root.h"
#include "dwarf/survey.h"
#include "dwarf/tour.h"
#include "dwarf/unit_list.h"
#include "dwarf/variables.h"
#include "dwarf/zero.h"

#include <sys/param.h>

/* So many come from a caller who waits for the answers: a stack, at most. */
enum { FEW_ADDRESSES = 64 };

struct engine {
    struct source source;
    struct engine_input input;
    struct file_owner owner;
    struct unit_map map;
    struct name_pool *names;
    struct variables variables; /* Its items are null until they are asked for. */
    bool is_corrupt;            /* A compressed stream failed, so no answer can be trusted. */
};

/* One that keeps what it learns. */
static struct job job_for(const struct engine *engine, const struct source_query *query,
                          struct worker *worker)
{
    const struct engine_input *input = &engine->input;
    struct arena *answers = file_arena(engine->map.file, worker);
    return (struct job){worker,        &input->code,         engine->names,
                        query->detail, query->wording,       &input->split_finder,
                        input->bias,   engine->owner.memory, answers,
                        answers};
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
            file_damaged(file, id, 0, section->problem);
        }
    }
    return sound;
}

static struct job start(struct engine *engine, const struct source_query *query,
                        struct worker *worker)
{
    const struct job job = job_for(engine, query, worker);
    if (engine->input.code.low == 0 && !engine->map.has_aranges)
        engine->map.zero = zero_find_owner(engine->map.file, &job);
    return job;
}

/* A query that is under way. */
struct lookup {
    struct plan plan;
    struct location *locations;
};

static void locate_spans(void *context, struct unit *unit, const span_vector *spans,
                         const struct job *job)
{
    const struct lookup *lookup = context;
    size_t room = 0;
    for (size_t i = 0; i < spans->count; i++)
        room += spans->items[i].value - spans->items[i].key;
    struct pair *waiting = ARENA_ARRAY(&job->worker->task, struct pair, room);
    const size_t count = plan_list_waiting(&lookup->plan, unit, spans, waiting);
    if (count)
        locate_in_unit(unit, waiting, count, lookup->locations, job);
}

static size_t look_up(struct engine *engine, const struct source_query *query, bool is_consuming,
                      struct worker *worker)
{
    struct lookup lookup = {.locations = query->locations};
    struct plan *plan = &lookup.plan;
    plan_init(plan, &engine->map, query->addresses, query->count, is_consuming, &worker->scratch);
    const size_t units_swept = tour_run(
        &(struct tour){plan, start(engine, query, worker), is_consuming,
                       !is_consuming && query->count <= FEW_ADDRESSES, locate_spans, &lookup});
    engine->is_corrupt = !finish(engine->map.file) || !finish(engine->map.file->alternate);

    for (size_t i = 0; engine->owner.damage.problem && i < query->count; i++)
        query->locations[i].damaged |= plan_has_lost(plan, i, worker);
    return units_swept;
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
    pool_clear(worker, whole->locations, whole->count * sizeof *whole->locations);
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

static struct survey survey(struct source *source, struct worker *worker)
{
    struct engine *engine = (struct engine *)source;
    const struct source_query query = {.detail = DETAIL_DECLARATIONS,
                                       .wording = {DEMANGLE_FULL, true}};
    const struct job job = start(engine, &query, worker);
    const struct survey whole = survey_file(&engine->map, &job);
    finish(engine->map.file);
    finish(engine->map.file->alternate);
    return whole;
}

static struct locals locals(struct source *source, const struct frame *frame, struct worker *worker)
{
    struct outer_frame *outer = (struct outer_frame *)frame;
    if (!outer->locals.items)
        outer->locals = locals_read(outer->die, worker);
    /* These may be the first strings to come from the alternate file. */
    return finish(((struct engine *)source)->map.file->alternate) ? outer->locals
                                                                  : (struct locals){};
}

/* All the units, while their variables are being read. */
struct collection {
    const struct engine *engine;
    variable_vector *variables;
};

static void collect_variables(void *context, size_t index, struct worker *worker)
{
    const struct collection *collection = context;
    const struct job job = job_for(collection->engine, &(struct source_query){}, worker);
    struct unit *unit = collection->engine->map.file->units.items[index].unit;
    if (!unit_may_have_code(unit) || !unit_open(unit, worker))
        return;
    struct split_search search = {};
    if (unit->split_name && (unit = split_find(unit, &search, job.split_finder, worker)))
        job.split_finder->use(job.split_finder->context, &search, worker);
    if (unit)
        variables_collect(&collection->variables[index], unit, &job);
}

static struct variables variables(struct source *source, struct worker *worker)
{
    struct engine *engine = (struct engine *)source;
    struct unit_file *file = engine->map.file;
    if (!engine->variables.items) {
        const struct job job = job_for(engine, &(struct source_query){}, worker);
        unit_at(file, source->size - 1, worker);
        struct collection collection = {
            engine, ARENA_ZEROS(job.answers, variable_vector, file->units.count)};
        pool_for(worker, file->units.count, collect_variables, &collection);
        engine->variables = variables_join(collection.variables, file->units.count, &job);
    }
    return finish(file) && finish(file->alternate) ? engine->variables : (struct variables){};
}

static void anticipate(struct source *source)
{
    sections_take_lead(((struct engine *)source)->input.sections, SECTION_INFO);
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
    static const struct source_methods methods = {locate, consume, variables,  damage,
                                                  survey, locals,  anticipate, close_engine};
    struct arena *arena = shared_arena_part(memory, worker);
    struct engine *engine = ARENA_NEW(
        arena, struct engine,
        {&methods, input->sections->all[SECTION_INFO].size, sections_backlog(input->sections)},
        *input, {memory, ATOMIC_FLAG_INIT, {}}, .names = name_pool_create(arena));
    engine->map.code = input->code;
    engine->map.code.low = MAX(input->code.low, 1);
    engine->map.file = file_create(input->sections, &engine->owner, arena);
    if (input->alternate)
        engine->map.file->alternate = file_create(input->alternate, &engine->owner, arena);
    return &engine->source;
}
