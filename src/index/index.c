#include "index/index.h"

#include "index/records.h"
#include "index/runs_read.h"

#include <sys/param.h>

/* Few enough to share a thousand out, and enough to be worth a thread. */
enum { ADDRESSES_PER_PART = 64, PARTS_PER_THREAD = 32 };

struct index {
    struct source source;
    struct tables tables;
    struct block_frames *frames; /* For each block of runs; null until some are to be kept. */
    struct variables variables;  /* Its items are null until they are asked for. */
};

/* A query that is under way. */
struct lookup {
    struct index *index;
    const struct source_query *query;
};

/* One that holds ADDRESS, or else a failed one that holds nothing. */
static struct block block_for(const struct container *container, uint64_t address, uint64_t *number)
{
    *number = container_find(container, PART_RUNS, address);
    struct block block = container_block(container, PART_RUNS, *number);
    if (!block_holds(&block, address))
        cursor_fail(&block.bytes);
    return block;
}

/* The first address from AT on that is not in the block of the one before it. So each block is
 * one thread's. */
static size_t part_edge(const struct lookup *lookup, size_t at)
{
    const struct source_query *query = lookup->query;
    if (at == 0 || at >= query->count)
        return MIN(at, query->count);
    const struct block block =
        block_for(lookup->index->tables.container, query->addresses[at - 1], &(uint64_t){});
    while (at < query->count && block_holds(&block, query->addresses[at]))
        at++;
    return at;
}

static void locate_part(void *context, size_t from, size_t to, struct worker *worker)
{
    const struct lookup *lookup = context;
    struct index *index = lookup->index;
    const struct source_query *query = lookup->query;
    struct reading reading = reading_start(&index->tables, query, worker);
    const size_t last = part_edge(lookup, to);
    for (size_t first = part_edge(lookup, from), end = 0; first < last; first = end) {
        uint64_t number = 0;
        const struct block block =
            block_for(index->tables.container, query->addresses[first], &number);
        for (end = first + 1; end < last && block_holds(&block, query->addresses[end]);)
            end++;
        runs_locate(&reading, &block, query, first, end,
                    index->frames && !block.bytes.failed ? &index->frames[number] : nullptr);
    }
    reading_end(&reading);
}

static size_t consume(struct source *source, const struct source_query *query,
                      struct worker *worker)
{
    const size_t most_parts = (size_t)PARTS_PER_THREAD * pool_size(worker->pool);
    pool_for_parts(worker, query->count, MAX(query->count / most_parts, ADDRESSES_PER_PART),
                   locate_part, &(struct lookup){(struct index *)source, query});
    return 0;
}

static size_t locate(struct source *source, const struct source_query *query, struct worker *worker)
{
    struct index *index = (struct index *)source;
    if (!index->frames)
        index->frames =
            ARENA_ZEROS(shared_arena_part(index->tables.memory, worker), struct block_frames,
                        index->tables.container->parts[PART_RUNS].block_count);
    return consume(source, query, worker);
}

static struct reading start_reading(struct source *source, struct worker *worker)
{
    return reading_start(&((struct index *)source)->tables, &(struct source_query){}, worker);
}

static struct variables variables(struct source *source, struct worker *worker)
{
    struct index *index = (struct index *)source;
    struct reading reading = start_reading(source, worker);
    if (!index->variables.items)
        index->variables = records_read_variables(&reading);
    reading_end(&reading);
    return index->variables;
}

static struct symbol_list read_symbols(struct source *source, enum part_kind kind,
                                       struct worker *worker)
{
    struct reading reading = start_reading(source, worker);
    const struct symbol_list symbols = records_read_symbols(&reading, kind);
    reading_end(&reading);
    return symbols;
}

struct symbol_list index_read_symbols(struct source *source, struct worker *worker)
{
    return read_symbols(source, PART_SYMBOLS, worker);
}

struct symbol_list index_read_stubs(struct source *source, struct worker *worker)
{
    return read_symbols(source, PART_STUBS, worker);
}

static struct source_damage damage(const struct source *source)
{
    return ((const struct index *)source)->tables.damage;
}

struct source *index_source_create(const struct container *container,
                                   const struct shared_arena *memory, struct worker *worker)
{
    static const struct source_methods methods = {locate, consume, .variables = variables,
                                                  .damage = damage};
    struct index *index = ARENA_NEW(shared_arena_part(memory, worker), struct index,
                                    .source = {&methods, container->bytes.size, 0});
    tables_init(&index->tables, container, memory, worker);
    return &index->source;
}

bool index_call_ends_at(const struct container *container, uint64_t address)
{
    struct maybe last;
    table_rank(container, PART_CALLS, call_key(address), &last);
    return last.is_known && last.value == call_key(address);
}

/* The rows are the starts and the ends of ranges, in turn. */
bool index_returns_from_signal(const struct container *container, uint64_t address)
{
    return table_rank(container, PART_SIGNALS, address, &(struct maybe){}) % 2;
}
