#include "dwarf/lines.h"

#include "dwarf/line_skim.h"
#include "dwarf/names.h"

#include <sys/param.h>

/* Marks are at least so many bytes of the program apart. */
enum { MARK_DISTANCE = SKIM_SIZE / 2 };

/* With fewer bytes of line programs than this, a file does not pay for a skimmer. */
enum { FEW_LINES = 4 * KIB };

/* The machine just after it made a row. The address comes first, for searching. */
struct mark {
    struct row row;
    const uint8_t *next;
};

struct sequence {
    uint64_t end;
    size_t first_mark, mark_count;
    const struct sequence *duplicate; /* The next one at the same address, after ICF. */
};

struct line_index {
    struct unit *unit;
    const struct line_program *program;
    const struct mark *marks;
    struct sequence *sequences;
    struct range_map map;
    bool has_duplicates;
    uint64_t tombstone_reach;

    /* The map leaves out those that start at 0. */
    const struct sequence *first_at_zero, *live_at_zero;
};

struct indexer {
    const struct code *code;
    struct arena *arena;
    VECTOR(struct mark) marks;
    VECTOR(struct sequence) sequences;
    range_vector ranges;
    enum { BETWEEN_SEQUENCES, IN_LIVE_SEQUENCE, IN_DEAD_SEQUENCE } state;
    size_t first_mark;
    bool started_at_zero;
    uint64_t tombstone_reach;
};

static void end_sequence(struct indexer *indexer, uint64_t end)
{
    const size_t first = indexer->first_mark;
    const struct range range = {indexer->marks.items[first].row.address, end,
                                indexer->sequences.count};
    if (code_add_range(indexer->code, range, &indexer->ranges, indexer->arena))
        VECTOR_PUSH(indexer->arena, &indexer->sequences,
                    (struct sequence){end, first, indexer->marks.count - first, nullptr});
    else
        indexer->marks.count = first;
    indexer->state = BETWEEN_SEQUENCES;
}

/* Takes a row that starts a sequence, ends one, or is due to be marked. */
static void note_row(struct indexer *indexer, struct mark mark, uint64_t previous_address)
{
    const uint64_t address = mark.row.address;
    /* Addresses may not fall within a sequence; where they do, it is really two. */
    if (indexer->state == IN_LIVE_SEQUENCE && address < previous_address)
        end_sequence(indexer, previous_address);

    if (mark.row.flags & ROW_END_SEQUENCE) {
        if (indexer->state != BETWEEN_SEQUENCES && indexer->started_at_zero)
            indexer->tombstone_reach = MAX(indexer->tombstone_reach, address);
        if (indexer->state == IN_LIVE_SEQUENCE)
            end_sequence(indexer, address);
        indexer->state = BETWEEN_SEQUENCES;
        return;
    }
    if (indexer->state == BETWEEN_SEQUENCES) {
        indexer->state = code_holds(indexer->code, address) ? IN_LIVE_SEQUENCE : IN_DEAD_SEQUENCE;
        indexer->first_mark = indexer->marks.count;
        indexer->started_at_zero = address == 0;
    }
    if (indexer->state == IN_LIVE_SEQUENCE)
        VECTOR_PUSH(indexer->arena, &indexer->marks, mark);
}

static bool run_program(struct indexer *indexer, const struct line_program *program,
                        const struct line_skimmer *skimmer)
{
    struct line_machine machine = line_machine_start(program);
    const uint8_t *marked = machine.cursor.next;
    for (uint64_t previous_address = 0; line_machine_step(&machine);
         previous_address = machine.row.address) {
        const bool ends = machine.row.flags & ROW_END_SEQUENCE;
        if (ends || indexer->state == BETWEEN_SEQUENCES || machine.row.address < previous_address ||
            machine.cursor.next - marked >= MARK_DISTANCE) {
            marked = machine.cursor.next;
            note_row(indexer, (struct mark){machine.row, marked}, previous_address);
        }
        if (skimmer && !ends)
            line_skim(skimmer, &machine);
    }
    return !machine.cursor.failed && indexer->state == BETWEEN_SEQUENCES;
}

static void link_duplicates(struct line_index *index, const range_vector *ranges,
                            struct arena *scratch)
{
    struct pair *starts = ARENA_ARRAY(scratch, struct pair, ranges->count);
    for (size_t i = 0; i < ranges->count; i++)
        starts[i] = (struct pair){ranges->items[i].start, i};
    sort_pairs(starts, ranges->count, scratch);
    if (ranges->count && starts[0].key == 0)
        index->first_at_zero = &index->sequences[starts[0].value];
    for (size_t i = 1; i < ranges->count; i++) {
        if (starts[i].key == starts[i - 1].key) {
            index->sequences[starts[i - 1].value].duplicate = &index->sequences[starts[i].value];
            index->has_duplicates |= starts[i].key > 0;
        }
    }
}

static struct range_map map_above_zero(const range_vector *ranges, struct arena *home)
{
    struct range *kept = ARENA_ARRAY(home, struct range, ranges->count);
    size_t count = 0;
    for (size_t i = 0; i < ranges->count; i++)
        if (ranges->items[i].start > 0)
            kept[count++] = ranges->items[i];
    return range_map_of(kept, count);
}

/* Fills in all but the unit and the program, in memory from HOME. */
static bool build(struct line_index *index, struct arena *home, const struct job *job)
{
    struct arena *scratch = &job->worker->scratch;
    ARENA_SCOPE(scratch);
    struct indexer indexer = {.code = job->code, .arena = scratch};
    const bool skims = index->unit->file->sections->all[SECTION_LINE].size >= FEW_LINES;
    if (!run_program(&indexer, index->program,
                     skims ? line_skimmer_for(index->program, job->answers) : nullptr))
        return file_damaged(index->unit->file, SECTION_LINE, index->unit->stmt_list.number,
                            "bad line program");
    index->marks = VECTOR_COPY(home, &indexer.marks);
    index->sequences = VECTOR_COPY(home, &indexer.sequences);
    index->map = map_above_zero(&indexer.ranges, home);
    index->tombstone_reach = indexer.tombstone_reach;
    link_duplicates(index, &indexer.ranges, scratch);
    return true;
}

bool lines_collect_ranges(struct range_collector *collector, struct unit *unit, uint64_t value,
                          struct worker *worker)
{
    const struct line_program *program = line_program_of(unit, worker);
    struct indexer indexer = {.code = collector->code, .arena = collector->arena};
    if (program->damaged || (program->opcodes.next && !run_program(&indexer, program, nullptr)))
        return file_damaged(unit->file, SECTION_LINE, unit->stmt_list.number, "bad line program");
    for (size_t i = 0; i < indexer.ranges.count; i++) {
        indexer.ranges.items[i].value = value;
        VECTOR_PUSH(collector->arena, &collector->ranges, indexer.ranges.items[i]);
    }
    return true;
}

/* A program that several units use, as they do when LLVM goes through assembly text. */
struct shared_program {
    atomic_flag is_used;
    pthread_mutex_t lock;
    enum { UNBUILT, BUILT, DAMAGED } state;
    struct line_index index;
};

/* A program nearly always has one unit, so the first to use it indexes it in the job's memory,
 * which may go when the unit is done. If a second comes, that one indexes it again in the
 * module's memory, and any later ones copy that index. */
static bool build_or_share(struct line_index *index, const struct job *job)
{
    struct arena *kept = job->answers;
    struct unit_file *file = index->unit->file;
    struct shared_program *shared =
        shared_table_intern(&file->line_programs, index->unit->stmt_list.number,
                            ARENA_NEW(kept, struct shared_program, ATOMIC_FLAG_INIT,
                                      PTHREAD_MUTEX_INITIALIZER, UNBUILT, *index),
                            kept);
    if (!atomic_flag_test_and_set(&shared->is_used))
        return build(index, job->memory, job);

    LOCK_SCOPE(&shared->lock);
    if (shared->state == UNBUILT) {
        shared->state = build(&shared->index, kept, job) ? BUILT : DAMAGED;
        range_map_flatten(&shared->index.map, kept, &job->worker->scratch);
    }
    const struct line_index own = *index;
    *index = shared->index;
    index->unit = own.unit;
    index->program = own.program;
    return shared->state == BUILT;
}

struct line_index *line_index_create(struct unit *unit, const struct job *job)
{
    const struct line_program *program = line_program_of(unit, job->worker);
    struct line_index *index =
        ARENA_NEW(job->memory, struct line_index, .unit = unit, .program = program);
    return program->damaged || (program->opcodes.next && !build_or_share(index, job)) ? nullptr
                                                                                      : index;
}

uint64_t line_index_tombstone_reach(const struct line_index *index)
{
    return index->tombstone_reach;
}

bool line_index_has_duplicates(const struct line_index *index)
{
    return index->has_duplicates;
}

/* Nothing in DWARF ties a sequence to its function. But among the function's rows, which end at
 * END, are some in the file that declares it, on the line of its name or shortly after. This is how
 * near the nearest comes; it is below 2^33. */
static uint64_t distance_to(const struct line_index *index, const struct sequence *sequence,
                            uint64_t end, struct place declaration, struct worker *worker)
{
    const struct mark *first = &index->marks[sequence->first_mark];
    struct line_machine machine = line_machine_resume(index->program, first->row, first->next);
    uint64_t nearest = (1ULL << 33) - 1;
    for (bool more = declaration.line; more && nearest && machine.row.address < end;
         more = line_machine_step(&machine)) {
        struct source_file *file = nullptr;
        line_program_file(index->unit, machine.row.file, &file, worker);
        nearest = MIN(nearest, (uint64_t)(file != declaration.file) << 32 |
                                   (machine.row.line - declaration.line));
    }
    return nearest;
}

/* Of the duplicates from FIRST on, the one with the lines of FUNCTION. */
static const struct sequence *choose_duplicate(const struct line_index *index,
                                               const struct sequence *first,
                                               struct die_ref function, const struct job *job)
{
    const struct place declaration = declaration_of(function, job);
    const struct sequence *best = first;
    uint64_t best_distance = UINT64_MAX;
    for (const struct sequence *next = first; next && best_distance; next = next->duplicate) {
        const uint64_t distance =
            next->end == first->end ? distance_to(index, next, next->end, declaration, job->worker)
                                    : UINT64_MAX;
        if (distance < best_distance) {
            best = next;
            best_distance = distance;
        }
    }
    return best;
}

/* The same at address 0, where they are of any length. The live one ends with a live function. */
static const struct sequence *choose_at_zero(const struct line_index *index, struct sweep *sweep,
                                             struct function_at_zero function,
                                             const struct job *job)
{
    const struct place declaration = declaration_of(function.die, job);
    const struct sequence *best = nullptr;
    uint64_t best_distance = UINT64_MAX;
    for (const struct sequence *next = index->first_at_zero; next; next = next->duplicate) {
        if (next->end < function.end)
            continue;
        struct swept_function *last = nullptr;
        uint64_t until = UINT64_MAX;
        sweep_find(sweep, next->end - 1, &last, &until, job);
        const uint64_t distance = (uint64_t)(!last || until != next->end) << 33 |
                                  distance_to(index, next, function.end, declaration, job->worker);
        if (distance < best_distance) {
            best = next;
            best_distance = distance;
        }
    }
    return best;
}

bool line_index_starts_at_zero(const struct line_index *index)
{
    return index->first_at_zero;
}

struct contest line_index_settle_zero(struct line_index *index, struct sweep *sweep,
                                      const struct job *job)
{
    const struct function_at_zero function = sweep_at_zero(sweep, job);
    const struct code *code = job->code;
    struct contest contest = CONTEST_START;
    index->live_at_zero = nullptr;
    if (function.die.unit) {
        index->live_at_zero = choose_at_zero(index, sweep, function, job);
        const uint64_t end = index->live_at_zero ? index->live_at_zero->end : function.end;
        contest_enter(&contest, (struct range){0, end, 0}, function.fit);
    } else if (!function.has_candidates) {
        /* As in assembly, there is only the extent to go by. */
        for (const struct sequence *next = index->first_at_zero; next; next = next->duplicate) {
            const struct range range = {0, next->end, (uint64_t)(next - index->sequences)};
            contest_enter(&contest, range, code->fit(code->context, range, nullptr, job->worker));
        }
        if (contest_is_won(&contest))
            index->live_at_zero = &index->sequences[contest.best.value];
    }
    return contest;
}

HOT_INLINE void set_row(struct location *location, struct row row, const struct line_index *index,
                        struct worker *worker)
{
    struct source_file *file = line_program_decoded_file(index->program, row.file);
    if (!file && !line_program_file(index->unit, row.file, &file, worker))
        *location = (struct location){.damaged = true};
    if (!file || location->damaged)
        return;
    location->place = (struct place){file, row.line, row.column};
    location->discriminator = row.discriminator;
    location->isa = row.isa;
    location->flags = row.flags;
}

/* Runs SEQUENCE against addresses that all lie in it. */
static void run_sequence(const struct line_index *index, const struct sequence *sequence,
                         const struct pair *waiting, size_t count, struct location *locations,
                         struct worker *worker)
{
    const struct mark *ahead = index->marks + sequence->first_mark;
    const struct mark *end = ahead + sequence->mark_count;
    struct line_machine machine = line_machine_resume(index->program, ahead->row, ahead->next);
    struct row row = machine.row;
    for (size_t i = 0; i < count; i++) {
        const uint64_t address = waiting[i].key;
        if (ahead < end && ahead->row.address <= address) {
            ahead += COUNT_AT_MOST(ahead, (size_t)(end - ahead), address);
            machine.row = ahead[-1].row;
            machine.cursor.next = ahead[-1].next;
        }
        /* The last row at an address wins. One at the sequence's end is never reached. */
        for (bool more = true; more && machine.row.address <= address;
             more = line_machine_step(&machine))
            row = machine.row;
        set_row(&locations[waiting[i].value], row, index, worker);
    }
}

void line_index_prepare(struct line_index *index, const struct job *job)
{
    range_map_flatten(&index->map, job->memory, &job->worker->scratch);
}

void line_index_locate(struct line_index *index, struct die_ref function,
                       const struct pair *waiting, size_t count, struct location *locations,
                       const struct job *job)
{
    for (size_t done = 0, span = 0; done < count; done += span) {
        uint64_t until = UINT64_MAX;
        const uint64_t found = job_find(job, &index->map, waiting[done].key, &until);
        const struct sequence *sequence = nullptr;
        if (found != RANGE_NONE) {
            sequence = &index->sequences[found];
            if (sequence->duplicate && function.unit)
                sequence = choose_duplicate(index, sequence, function, job);
        } else if (index->live_at_zero && waiting[done].key < index->live_at_zero->end) {
            sequence = index->live_at_zero;
            until = MIN(until, sequence->end);
        }
        span = pairs_below(waiting + done, count - done, until);
        if (sequence)
            run_sequence(index, sequence, waiting + done, span, locations, job->worker);
    }
}
