#include "dwarf/lines.h"

#include "dwarf/names.h"

enum { ROWS_PER_MARK = 16 };

/* The machine just after it made a row. The address comes first, for searching. */
struct mark {
    struct row row;
    const uint8_t *next;
};

struct sequence {
    uint64_t end;
    size_t first_mark, mark_count;
    const struct sequence *twin; /* The next one at the same address. */
};

struct line_index {
    struct unit *unit;
    const struct line_program *program;
    const struct mark *marks;
    struct sequence *sequences;
    struct range_map map;
    bool has_twins;
};

struct indexer {
    const struct code *code;
    struct arena *arena;
    VECTOR(struct mark) marks;
    VECTOR(struct sequence) sequences;
    range_vector ranges;
    enum { BETWEEN_SEQUENCES, IN_LIVE_SEQUENCE, IN_DEAD_SEQUENCE } state;
    size_t first_mark;
};

static void end_sequence(struct indexer *indexer, uint64_t end)
{
    const size_t first = indexer->first_mark;
    const struct range range = {indexer->marks.items[first].row.address, end,
                                indexer->sequences.count};
    if (code_add_range(indexer->code, CODE_SECTION, range, &indexer->ranges, indexer->arena))
        VECTOR_PUSH(indexer->arena, &indexer->sequences,
                    (struct sequence){end, first, indexer->marks.count - first, NULL});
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
        if (indexer->state == IN_LIVE_SEQUENCE)
            end_sequence(indexer, address);
        indexer->state = BETWEEN_SEQUENCES;
        return;
    }
    if (indexer->state == BETWEEN_SEQUENCES) {
        indexer->state = code_holds(indexer->code, address) ? IN_LIVE_SEQUENCE : IN_DEAD_SEQUENCE;
        indexer->first_mark = indexer->marks.count;
    }
    if (indexer->state == IN_LIVE_SEQUENCE)
        VECTOR_PUSH(indexer->arena, &indexer->marks, mark);
}

static bool run_program(struct indexer *indexer, const struct line_program *program)
{
    struct line_machine machine = line_machine_start(program);
    uint64_t previous_address = 0;
    for (uint32_t until_mark = 1; line_machine_step(&machine);
         previous_address = machine.row.address) {
        const bool ends = machine.row.flags & ROW_END_SEQUENCE;
        if (--until_mark > 0 && !ends && machine.row.address >= previous_address)
            continue;
        note_row(indexer, (struct mark){machine.row, machine.cursor.next}, previous_address);
        until_mark = ends ? 1 : ROWS_PER_MARK;
    }
    return !machine.cursor.failed && indexer->state == BETWEEN_SEQUENCES;
}

static void link_twins(struct line_index *index, const range_vector *ranges, struct arena *scratch)
{
    struct pair *starts = ARENA_ARRAY(scratch, struct pair, ranges->count);
    for (size_t i = 0; i < ranges->count; i++)
        starts[i] = (struct pair){ranges->items[i].start, i};
    sort_pairs(starts, ranges->count, scratch);
    for (size_t i = 1; i < ranges->count; i++) {
        if (starts[i].key == starts[i - 1].key) {
            index->sequences[starts[i - 1].value].twin = &index->sequences[starts[i].value];
            index->has_twins = true;
        }
    }
}

struct line_index *line_index_create(struct unit *unit, const struct job *job)
{
    struct arena *scratch = &job->worker->scratch;
    ARENA_SCOPE(scratch);
    const struct line_program *program = line_program_of(unit, job->worker);
    struct indexer indexer = {.code = job->code, .arena = scratch};
    if (program->damaged)
        return NULL;
    if (program->opcodes.next && !run_program(&indexer, program)) {
        file_damaged(unit->file, SECTION_LINE, unit->stmt_list.number, "bad line program");
        return NULL;
    }

    struct line_index *index =
        ARENA_NEW(job->memory, struct line_index, .unit = unit, .program = program);
    index->marks = VECTOR_COPY(job->memory, &indexer.marks);
    index->sequences = VECTOR_COPY(job->memory, &indexer.sequences);
    index->map = code_map(job->code, VECTOR_COPY(job->memory, &indexer.ranges),
                          indexer.ranges.count, scratch);
    link_twins(index, &indexer.ranges, scratch);
    return index;
}

bool line_index_has_twins(const struct line_index *index)
{
    return index->has_twins;
}

/* Nothing in DWARF ties a sequence to its function. But a function's first row is
 * in the file that declares it, on the line of its name or shortly after. */
static const struct sequence *choose_twin(const struct line_index *index,
                                          const struct sequence *first, struct die_ref function,
                                          const struct job *job)
{
    const struct place declaration = function_declaration(function, job);
    const struct sequence *best = first;
    uint64_t best_distance = UINT64_MAX;
    for (const struct sequence *twin = first; twin && declaration.line; twin = twin->twin) {
        const struct row *row = &index->marks[twin->first_mark].row;
        struct source_file *file = NULL;
        line_program_file(index->unit, row->file, &file, job->worker);
        const uint64_t distance =
            (uint64_t)(file != declaration.file) << 32 | (row->line - declaration.line);
        if (distance < best_distance && twin->end == first->end) {
            best = twin;
            best_distance = distance;
        }
    }
    return best;
}

static void find_sequence(struct line_reader *reader, uint64_t address, struct die_ref function,
                          const struct job *job)
{
    struct line_index *index = reader->index;
    reader->sequence_until = UINT64_MAX;
    reader->function = function.offset;
    reader->mark = NULL;
    const uint64_t found = job_find(job, &index->map, address, &reader->sequence_until);
    reader->sequence = found == RANGE_NONE ? NULL : &index->sequences[found];
    if (reader->sequence && reader->sequence->twin && function.unit)
        reader->sequence = choose_twin(index, reader->sequence, function, job);
}

const struct row *line_reader_seek(struct line_reader *reader, uint64_t address,
                                   struct die_ref function, const struct job *job)
{
    const struct line_index *index = reader->index;
    if (address >= reader->sequence_until ||
        (index->has_twins && function.offset != reader->function))
        find_sequence(reader, address, function, job);
    if (!reader->sequence)
        return NULL;

    const struct mark *end =
        index->marks + reader->sequence->first_mark + reader->sequence->mark_count;
    const struct mark *ahead =
        reader->mark ? reader->mark + 1 : index->marks + reader->sequence->first_mark;
    if (ahead < end && ahead->row.address <= address) {
        reader->mark = ahead + COUNT_AT_MOST(ahead, (size_t)(end - ahead), address) - 1;
        reader->machine =
            line_machine_resume(index->program, reader->mark->row, reader->mark->next);
    }
    if (reader->machine.row.address > address)
        return &reader->row;

    /* The last row at an address wins. One at the sequence's end is never reached. */
    struct line_machine machine = reader->machine;
    struct row row;
    do
        row = machine.row;
    while (line_machine_step(&machine) && machine.row.address <= address);
    reader->machine = machine;
    reader->row = row;
    return &reader->row;
}
