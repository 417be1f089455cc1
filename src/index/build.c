#include "index/build.h"

#include "index/runs_write.h"
#include "index/table_write.h"

#include <sys/param.h>

enum { RUNS_PER_REGION = 8192 };

/* Some addresses whose blocks one thread makes. They go on to where the next region's start. */
struct region {
    uint64_t start;
    size_t first_stretch, first_block;
    VECTOR(struct run_block) blocks;
};

struct building {
    const struct index_contents *contents;
    struct draft draft;
    struct dictionary *dictionary;
    struct arena *arena; /* The calling thread's. */
    const struct pair *symbols_by_address;
    const uint64_t *symbol_rows; /* For each span's value, the same in terms of the sorted table. */
    VECTOR(struct region) regions; /* And one more, to end the last. */
};

typedef VECTOR(struct answered_run) run_vector;

/* The locations of a region, from its start on. */
static run_vector list_locations(const struct survey *survey, const struct region *region,
                                 struct arena *arena)
{
    static const struct location nothing;
    run_vector runs = {};
    uint64_t end = region->start;
    for (size_t i = region->first_stretch; i < region[1].first_stretch; i++) {
        const struct stretch *stretch = &survey->stretches[i];
        if (end < stretch->start)
            VECTOR_PUSH(arena, &runs, (struct answered_run){end, &nothing, 0});
        for (const struct run *run = stretch->runs; run < stretch->runs + stretch->count; run++)
            VECTOR_PUSH(arena, &runs,
                        (struct answered_run){MAX(run->start, stretch->start), &run->location, 0});
        end = stretch->end;
    }
    if (end < region[1].start)
        VECTOR_PUSH(arena, &runs, (struct answered_run){end, &nothing, 0});
    return runs;
}

/* The same, parted wherever the symbol changes. */
static run_vector list_runs(const struct building *building, const struct region *region,
                            struct arena *arena)
{
    const run_vector locations = list_locations(&building->contents->survey, region, arena);
    const struct pair *spans = building->contents->symbol_spans;
    const size_t span_count = building->contents->symbol_span_count;
    run_vector runs = {};
    VECTOR_RESERVE(arena, &runs, locations.count + locations.count / 8);
    size_t passed = COUNT_AT_MOST(spans, span_count, region->start);
    for (size_t i = 0; i < locations.count; i++) {
        const uint64_t until =
            i + 1 < locations.count ? locations.items[i + 1].address : region[1].start;
        for (struct answered_run run = locations.items[i]; run.address < until;
             run.address = passed < span_count ? spans[passed].key : until) {
            passed += passed < span_count && spans[passed].key == run.address;
            run.symbol = passed ? building->symbol_rows[spans[passed - 1].value] : 0;
            VECTOR_PUSH(arena, &runs, run);
        }
    }
    return runs;
}

static void make_blocks(void *context, size_t index, struct worker *worker)
{
    const struct building *building = context;
    struct region *region = &building->regions.items[index];
    struct arena *home = shared_arena_part(&building->draft.memory, worker);
    const run_vector runs = list_runs(building, region, &worker->task);
    struct glossary glossary = {building->dictionary, .worker = worker};
    for (size_t done = 0; done < runs.count;) {
        const struct run_block block =
            run_block_make(runs.items + done, runs.count - done, &glossary, home);
        VECTOR_PUSH(home, &region->blocks, block);
        done += block.run_count;
    }
    arena_clear(&worker->task);
}

static void finish_blocks(void *context, size_t index, struct worker *worker)
{
    const struct building *building = context;
    const struct region *region = &building->regions.items[index];
    for (size_t i = 0; i < region->blocks.count; i++)
        building->draft.parts[PART_RUNS].blocks[region->first_block + i] =
            run_block_finish(&region->blocks.items[i],
                             shared_arena_part(&building->draft.memory, worker), &worker->scratch);
}

static void divide(struct building *building)
{
    const struct survey *survey = &building->contents->survey;
    VECTOR_PUSH(building->arena, &building->regions, (struct region){});
    for (size_t i = 0, runs = 0; i < survey->count; runs += survey->stretches[i++].count) {
        if (runs >= RUNS_PER_REGION) {
            VECTOR_PUSH(building->arena, &building->regions,
                        (struct region){survey->stretches[i].start, .first_stretch = i});
            runs = 0;
        }
    }
    VECTOR_PUSH(building->arena, &building->regions,
                (struct region){UINT64_MAX, .first_stretch = survey->count});
}

/* Counts what the blocks use, in order, and makes room for them in the draft. */
static void enlist_blocks(struct building *building)
{
    struct draft_part *part = &building->draft.parts[PART_RUNS];
    for (size_t i = 0; i < building->regions.count; i++) {
        struct region *region = &building->regions.items[i];
        region->first_block = part->block_count;
        part->block_count += region->blocks.count;
        for (const struct run_block *block = region->blocks.items;
             block != region->blocks.items + region->blocks.count; block++) {
            for (size_t at = 0; at < block->functions.count; at++)
                dictionary_use_function(building->dictionary, block->functions.items[at]);
            for (size_t at = 0; at < block->files.count; at++)
                dictionary_use_file(building->dictionary, block->files.items[at]);
        }
    }
    part->blocks = ARENA_ARRAY(building->arena, struct draft_block, part->block_count);
}

static const struct pair *sort_symbols(struct symbol_list symbols, struct arena *home,
                                       struct arena *scratch)
{
    struct pair *order = ARENA_ARRAY(home, struct pair, symbols.count);
    for (size_t i = 0; i < symbols.count; i++)
        order[i] = (struct pair){symbols.items[i].address, i};
    sort_pairs(order, symbols.count, scratch);
    return order;
}

/* A table whose cells are still waiting for the numbers of some entries. */
struct pending_table {
    enum part_kind kind;
    union cell *cells;
    size_t count;
    VECTOR(struct reference {
        union cell *cell;
        const struct entry *entry;
    }) references;
};

static struct pending_table list_symbols(struct building *building, enum part_kind kind,
                                         struct symbol_list symbols, const struct pair *order,
                                         struct worker *worker)
{
    struct pending_table table = {
        kind, ARENA_ARRAY(building->arena, union cell, symbols.count * SYMBOL_COLUMNS),
        .count = symbols.count};
    VECTOR_RESERVE(building->arena, &table.references, 2 * symbols.count);
    for (size_t i = 0; i < symbols.count; i++) {
        const struct symbol *symbol = &symbols.items[order[i].value];
        union cell *row = table.cells + i * SYMBOL_COLUMNS;
        row[SYMBOL_ADDRESS].number = symbol->address;
        row[SYMBOL_NAME].number = 0;
        row[SYMBOL_FILE].number = symbol->file != nullptr;
        row[SYMBOL_ORDER].number = order[i].value;
        row[SYMBOL_SIZE].number = symbol->size;
        row[SYMBOL_TRAITS].number = symbol->type | (uint64_t)symbol->strength << STRENGTH_SHIFT |
                                    (symbol->is_local ? SYMBOL_IS_LOCAL : 0U) |
                                    (symbol->has_section ? SYMBOL_HAS_SECTION : 0U) |
                                    (uint64_t)symbol->tag << TAG_SHIFT;
        VECTOR_PUSH(
            building->arena, &table.references,
            (struct reference){&row[SYMBOL_NAME], dictionary_use_name(building->dictionary,
                                                                      symbol->name.text, worker)});
        if (symbol->file)
            VECTOR_PUSH(
                building->arena, &table.references,
                (struct reference){&row[SYMBOL_FILE], dictionary_use_name(building->dictionary,
                                                                          symbol->file, worker)});
    }
    return table;
}

static struct pending_table list_variables(struct building *building, struct worker *worker)
{
    const struct variables variables = building->contents->survey.variables;
    struct pending_table table = {
        PART_VARIABLES,
        ARENA_ZEROS(building->arena, union cell, variables.count * VARIABLE_COLUMNS),
        .count = variables.count};
    struct glossary glossary = {building->dictionary, .worker = worker};
    for (size_t i = 0; i < variables.count; i++) {
        union cell *row = table.cells + i * VARIABLE_COLUMNS;
        struct entry *file = glossary_file(&glossary, variables.items[i].declaration.file);
        dictionary_use_file(building->dictionary, file);
        row[VARIABLE_ADDRESS].number = variables.items[i].address;
        row[VARIABLE_LINE].number = variables.items[i].declaration.line;
        VECTOR_PUSH(building->arena, &table.references,
                    (struct reference){&row[VARIABLE_FILE], file});
    }
    arena_clear(&worker->task);
    return table;
}

static void write_pending(struct building *building, const struct pending_table *table,
                          struct worker *worker)
{
    for (size_t i = 0; i < table->references.count; i++)
        table->references.items[i].cell->number += table->references.items[i].entry->number;
    table_write(&building->draft, table->kind, table->cells, table->count, worker);
}

static void write_calls(struct building *building, struct worker *worker)
{
    const struct index_contents *contents = building->contents;
    ARENA_SCOPE(&worker->scratch);
    struct pair *order = ARENA_ARRAY(&worker->scratch, struct pair, contents->calls.count);
    for (size_t i = 0; i < contents->calls.count; i++)
        order[i] = (struct pair){call_key(contents->calls.items[i]), 0};
    sort_pairs(order, contents->calls.count, &worker->scratch);
    union cell *cells = ARENA_ARRAY(&worker->scratch, union cell,
                                    MAX(contents->calls.count, contents->signal_edges.count));
    for (size_t i = 0; i < contents->calls.count; i++)
        cells[i].number = order[i].key;
    table_write(&building->draft, PART_CALLS, cells, contents->calls.count, worker);
    for (size_t i = 0; i < contents->signal_edges.count; i++)
        cells[i].number = contents->signal_edges.items[i];
    table_write(&building->draft, PART_SIGNALS, cells, contents->signal_edges.count, worker);
}

struct text index_build(const struct index_contents *contents, const struct shared_arena *memory,
                        struct worker *worker)
{
    struct arena *arena = shared_arena_part(memory, worker);
    struct building building = {contents,
                                {.memory = *memory, contents->flags, contents->build_id},
                                dictionary_create(memory, worker),
                                arena,
                                .symbols_by_address =
                                    sort_symbols(contents->symbols, arena, &worker->scratch)};
    uint64_t *rows = ARENA_ZEROS(arena, uint64_t, contents->symbols.count + 1);
    for (size_t i = 0; i < contents->symbols.count; i++)
        rows[building.symbols_by_address[i].value + 1] = i + 1;
    building.symbol_rows = rows;

    divide(&building);
    pool_for(worker, building.regions.count - 1, make_blocks, &building);
    enlist_blocks(&building);
    struct pending_table tables[3];
    tables[0] = list_symbols(&building, PART_SYMBOLS, contents->symbols,
                             building.symbols_by_address, worker);
    tables[1] = list_symbols(&building, PART_STUBS, contents->stubs,
                             sort_symbols(contents->stubs, arena, &worker->scratch), worker);
    tables[2] = list_variables(&building, worker);

    dictionary_write(building.dictionary, &building.draft, worker);
    pool_for(worker, building.regions.count - 1, finish_blocks, &building);
    for (size_t i = 0; i < countof(tables); i++)
        write_pending(&building, &tables[i], worker);
    write_calls(&building, worker);
    draft_set_bytes(&building.draft, PART_SKELETON, contents->skeleton, worker);
    return draft_finish(&building.draft, worker);
}
