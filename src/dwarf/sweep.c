#include "dwarf/sweep.h"

#include "dwarf/names.h"
#include "dwarf/ranges.h"
#include "dwarf/reference.h"

/* The parts of a unit, in the order that they are swept. */
enum stage { STAGE_TOP, STAGE_BODIES, STAGE_REST, STAGE_COUNT };

/* The offsets of DIEs' children that are still to be swept. */
typedef VECTOR(uint64_t) offset_vector;

struct sweep {
    struct unit *unit;
    uint64_t tombstone_reach;
    enum stage stages_done;
    bool damaged; /* The next stage cannot be done. */
    struct range_map maps[STAGE_COUNT];
    VECTOR(struct swept_function) functions;
    offset_vector put_off[STAGE_COUNT];
    VECTOR(struct die_ref) imports;
    struct function_at_zero at_zero;
};

struct sweep *sweep_create(struct unit *unit, uint64_t tombstone_reach, const struct job *job)
{
    return ARENA_NEW(job->memory, struct sweep, .unit = unit, .tombstone_reach = tombstone_reach,
                     .at_zero.fit = FIT_NONE);
}

/* One stage, while it is under way. */
struct pass {
    struct sweep *sweep;
    const struct job *job;
    struct range_collector collector;
    uint64_t swept_to; /* Damaged siblings must not make the stage cover bytes twice. */
};

static bool note_function(struct pass *pass, struct die_ref die, const struct extent *extent,
                          bool is_nested)
{
    struct sweep *sweep = pass->sweep;
    const size_t before = pass->collector.ranges.count;
    if (!ranges_collect(&pass->collector, die.unit, extent, sweep->functions.count))
        return false;
    if (pass->collector.ranges.count > before)
        VECTOR_PUSH(pass->job->memory, &sweep->functions,
                    (struct swept_function){.die = die, .is_nested = is_nested});
    return true;
}

/* Walks one tree from OFFSET: a whole unit if that is its root, else a list of
 * children. With MAY_JUMP, it puts off what has a sibling. */
HOT_INLINE bool walk(struct pass *pass, struct unit *unit, uint64_t offset, bool may_jump)
{
    struct sweep *sweep = pass->sweep;
    struct arena *memory = pass->job->memory;
    const struct abbrev_table table = *unit->abbrevs;
    struct cursor cursor = unit_cursor(unit, offset);
    const bool from_root = offset == unit->root;

    /* A producer may leave out the zeros that would close the unit. */
    for (size_t depth = !from_root; cursor_left(&cursor);) {
        offset = unit_offset_of(unit, &cursor);
        cursor_prefetch(&cursor);
        const uint64_t code = cursor_uleb(&cursor);
        if (code == 0) {
            if (depth == 1 && !from_root)
                break;
            depth -= depth > 0;
            continue;
        }
        const struct abbrev *abbrev = abbrev_find(&table, code);
        if (!abbrev || (depth == 0 && offset != unit->root))
            return unit_damaged(unit, offset, "bad DIE");

        struct extent extent;
        if (abbrev->role == ROLE_FUNCTION)
            extent = (struct extent){};
        const uint64_t sibling = abbrev_pass(abbrev, table.encoding, &cursor, &extent);
        if (abbrev->role == ROLE_FUNCTION) {
            if (!note_function(pass, (struct die_ref){unit, offset}, &extent,
                               !from_root || depth > 1))
                return false;
        } else if (abbrev->role == ROLE_IMPORT) {
            VECTOR_PUSH(memory, &sweep->imports, (struct die_ref){unit, offset});
        }

        const uint64_t children = unit_offset_of(unit, &cursor);
        if (may_jump && sibling && abbrev->has_children && depth > 0 &&
            abbrev->role != ROLE_NAMESPACE && unit_jump(unit, &cursor, sibling))
            VECTOR_PUSH(memory,
                        &sweep->put_off[abbrev->role == ROLE_OTHER ? STAGE_REST : STAGE_BODIES],
                        children);
        else
            depth += abbrev->has_children;
    }
    pass->swept_to = unit_offset_of(unit, &cursor);
    return !cursor.failed || unit_damaged(unit, offset, "bad DIE");
}

static bool walk_top(struct pass *pass, struct unit *unit)
{
    return walk(pass, unit, unit->root, true);
}

static bool walk_all(struct pass *pass, struct unit *unit, uint64_t offset)
{
    return walk(pass, unit, offset, false);
}

static bool walk_put_off(struct pass *pass, const offset_vector *offsets)
{
    struct unit *unit = pass->sweep->unit;
    for (size_t i = 0; i < offsets->count; i++) {
        if (offsets->items[i] < pass->swept_to)
            return unit_damaged(unit, offsets->items[i], "bad sibling");
        if (!walk_all(pass, unit, offsets->items[i]))
            return false;
    }
    return true;
}

/* dwz moves a function that several units describe alike into a partial unit.
 * It never moves code to the alternate file. */
static bool walk_imports(struct pass *pass)
{
    struct sweep *sweep = pass->sweep;
    struct table seen = {};
    table_add(&seen, sweep->unit->offset, sweep->unit, pass->collector.arena);
    for (size_t i = 0; i < sweep->imports.count; i++) {
        const struct die_ref import = sweep->imports.items[i];
        const struct value link = die_value(import, DW_AT_import);
        struct die_ref target = {};
        if (link.form == DW_FORM_ref_addr &&
            !die_follow(import.unit, link, &target, pass->job->worker))
            return false;
        if (!target.unit || table_find(&seen, target.unit->offset))
            continue;
        table_add(&seen, target.unit->offset, target.unit, pass->collector.arena);
        if (!walk_all(pass, target.unit, target.unit->root))
            return false;
    }
    return true;
}

/* Takes out the RANGES that start at 0, except that of a function that is really there. */
static void settle_zero(struct sweep *sweep, range_vector *ranges, const struct job *job)
{
    struct contest contest = CONTEST_START;
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        const struct range range = ranges->items[i];
        if (range.start > 0) {
            ranges->items[kept++] = range;
            continue;
        }
        sweep->at_zero.has_candidates = true;
        const struct function_names names =
            function_names_of(sweep->functions.items[range.value].die, job);
        contest_enter(&contest, range,
                      job->code->fit(job->code->context, range, &names, job->worker));
    }
    if (contest_is_won(&contest) && !sweep->at_zero.die.unit) {
        ranges->items[kept++] = contest.best;
        sweep->at_zero = (struct function_at_zero){sweep->functions.items[contest.best.value].die,
                                                   contest.best.end, contest.fit, true};
    }
    ranges->count = kept;
}

static bool sweep_stage(struct sweep *sweep, enum stage stage, const struct job *job)
{
    struct arena *scratch = &job->worker->scratch;
    ARENA_SCOPE(scratch);
    struct pass pass = {sweep, job, {.code = job->code, .arena = scratch}, 0};
    if (stage == STAGE_TOP ? !walk_top(&pass, sweep->unit)
                           : !walk_put_off(&pass, &sweep->put_off[stage]))
        return false;
    if (stage == STAGE_REST && !walk_imports(&pass))
        return false;
    range_vector *ranges = &pass.collector.ranges;
    if (job->code->low == 0)
        settle_zero(sweep, ranges, job);
    sweep->maps[stage] = code_map(job->code, sweep->tombstone_reach,
                                  VECTOR_COPY(job->memory, ranges), ranges->count, job->worker);
    return true;
}

bool sweep_find(struct sweep *sweep, uint64_t address, struct swept_function **function,
                uint64_t *until, const struct job *job)
{
    *function = nullptr;
    for (enum stage stage = 0; stage < STAGE_COUNT && !*function; stage++) {
        if (stage == sweep->stages_done) {
            if (!sweep->damaged && !sweep_stage(sweep, stage, job))
                sweep->damaged = true;
            if (sweep->damaged)
                return false;
            sweep->stages_done++;
        }
        const uint64_t found = job_find(job, &sweep->maps[stage], address, until);
        if (found != RANGE_NONE)
            *function = &sweep->functions.items[found];
    }
    return true;
}

struct function_at_zero sweep_at_zero(struct sweep *sweep, const struct job *job)
{
    sweep_find(sweep, 0, &(struct swept_function *){}, &(uint64_t){UINT64_MAX}, job);
    return sweep->at_zero;
}

void sweep_prepare(struct sweep *sweep, const struct pair *waiting, size_t count,
                   const struct job *job)
{
    for (size_t done = 0; done < count && sweep->stages_done < STAGE_COUNT;) {
        uint64_t until = UINT64_MAX;
        sweep_find(sweep, waiting[done].key, &(struct swept_function *){}, &until, job);
        done += pairs_below(waiting + done, count - done, until);
    }
    for (enum stage stage = 0; stage < sweep->stages_done; stage++)
        range_map_flatten(&sweep->maps[stage], job->memory, &job->worker->scratch);
}
