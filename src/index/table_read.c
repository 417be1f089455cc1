#include "index/table_read.h"

#include "base/console.h"
#include "base/sort.h"

#include <assert.h>
#include <sys/param.h>

/* Real ones are a few kilobytes. */
enum { MAX_UNPACKED_SIZE = 256 * MIB };

struct unpacked {
    union cell *cells;
    _Atomic(void *) made[];
};

void tables_init(struct tables *tables, const struct container *container,
                 const struct shared_arena *memory, struct worker *worker)
{
    *tables = (struct tables){container, memory, .is_damage_claimed = ATOMIC_FLAG_INIT};
    for (enum part_kind kind = PART_FUNCTIONS; kind <= PART_VARIABLES; kind++)
        tables->blocks[kind] =
            ARENA_ZEROS(shared_arena_part(memory, worker), typeof(**tables->blocks),
                        container->parts[kind].block_count);
}

bool tables_damaged(struct tables *tables, enum part_kind kind, uint64_t offset)
{
    if (!atomic_flag_test_and_set(&tables->is_damage_claimed))
        tables->damage =
            (struct source_damage){"bad block", tables->container->path, part_name(kind), offset};
    return false;
}

struct reading reading_start(struct tables *tables, const struct source_query *query,
                             struct worker *worker)
{
    return (struct reading){tables, worker, shared_arena_part(tables->memory, worker),
                            query->detail, .wording = query->wording};
}

void reading_end(struct reading *reading)
{
    ZSTD_freeDCtx(reading->zstd);
}

static size_t rows_in(const struct part *part, uint64_t block)
{
    const uint64_t before = block * part->rows_per_block;
    return before < part->row_count ? MIN(part->rows_per_block, part->row_count - before) : 0;
}

static void add_up_deltas(struct schema schema, union cell *cells, size_t rows)
{
    const size_t columns = (size_t)schema.numbers + schema.strings;
    for (size_t column = 0; column < schema.deltas; column++)
        for (uint64_t row = 0, value = 0; row < rows; row++)
            cells[row * columns + column].number = value +=
                unzigzag(cells[row * columns + column].number);
}

/* A column at a time. */
static bool decode_numbers(const struct container *container, struct schema schema,
                           struct cursor bytes, union cell *cells, size_t rows)
{
    struct bit_reader reader = {.cursor = bytes};
    for (size_t column = 0; column < schema.numbers; column++)
        for (size_t row = 0; row < rows; row++)
            cells[row * schema.numbers + column].number =
                bit_reader_get(&reader, &container->decoders[schema.first_field + column]);
    add_up_deltas(schema, cells, rows);
    return !bit_reader_failed(&reader);
}

static struct cursor decompress(struct reading *reading, struct cursor packed)
{
    const uint64_t size = ZSTD_getFrameContentSize(packed.next, cursor_left(&packed));
    if (!reading->zstd && !(reading->zstd = ZSTD_createDCtx()))
        fatal("out of memory");
    uint8_t *bytes = size <= MAX_UNPACKED_SIZE ? arena_allocate(reading->arena, size) : nullptr;
    if (bytes &&
        ZSTD_decompressDCtx(reading->zstd, bytes, size, packed.next, cursor_left(&packed)) == size)
        return cursor_of(bytes, size, false);
    cursor_fail(&packed);
    return packed;
}

static bool decode_text(struct schema schema, struct cursor bytes, union cell *cells, size_t rows)
{
    const size_t columns = (size_t)schema.numbers + schema.strings;
    for (size_t column = 0; column < schema.numbers; column++)
        for (size_t row = 0; row < rows; row++)
            cells[row * columns + column].number = cursor_uleb(&bytes);
    add_up_deltas(schema, cells, rows);
    for (size_t column = schema.numbers; column < columns; column++) {
        for (size_t row = 0; row < rows; row++) {
            const char *string = cells[row * columns + column].string = (const char *)bytes.next;
            cursor_skip(&bytes, strnlen(string, cursor_left(&bytes)) + 1);
        }
    }
    return !bytes.failed;
}

static struct unpacked *unpack(struct reading *reading, enum part_kind kind, uint64_t number)
{
    static struct unpacked damaged;
    const struct container *container = reading->tables->container;
    const struct schema schema = schema_of(kind);
    const size_t rows = rows_in(&container->parts[kind], number);
    const struct block block = container_block(container, kind, number);
    const size_t size = sizeof(struct unpacked) + rows * sizeof(void *);
    struct unpacked *unpacked = memset(arena_allocate(reading->arena, size), 0, size);
    unpacked->cells =
        ARENA_ARRAY(reading->arena, union cell, rows * (size_t)(schema.numbers + schema.strings));
    const bool sound =
        !block.bytes.failed &&
        (schema.strings
             ? decode_text(schema, decompress(reading, block.bytes), unpacked->cells, rows)
             : decode_numbers(container, schema, block.bytes, unpacked->cells, rows));
    return sound || tables_damaged(reading->tables, kind, block.offset) ? unpacked : &damaged;
}

struct row_ref table_row(struct reading *reading, enum part_kind kind, uint64_t number)
{
    const struct part *part = &reading->tables->container->parts[kind];
    struct unpacked *unpacked = nullptr;
    if (number < part->row_count) {
        _Atomic(struct unpacked *) *slot =
            &reading->tables->blocks[kind][number / part->rows_per_block];
        /* Two threads may both unpack it. The first result counts. */
        if (!(unpacked = *slot)) {
            struct unpacked *own = unpack(reading, kind, number / part->rows_per_block);
            if (atomic_compare_exchange_strong(slot, &unpacked, own))
                unpacked = own;
        }
    }
    if (!unpacked || !unpacked->cells) {
        reading->has_failed = !tables_damaged(reading->tables, kind, 0);
        return (struct row_ref){};
    }
    const struct schema schema = schema_of(kind);
    const size_t row = number % part->rows_per_block;
    return (struct row_ref){&unpacked->cells[row * (size_t)(schema.numbers + schema.strings)],
                            &unpacked->made[row]};
}

uint64_t table_rank(const struct container *container, enum part_kind kind, uint64_t key,
                    struct maybe *last)
{
    const uint64_t number = container_find(container, kind, key);
    const size_t rows = rows_in(&container->parts[kind], number);
    union cell cells[MAX_ROWS_PER_BLOCK];
    *last = (struct maybe){};
    const struct schema schema = schema_of(kind);
    assert(schema.numbers == 1);
    if (!decode_numbers(container, schema, container_block(container, kind, number).bytes, cells,
                        rows))
        return 0;
    const size_t passed = COUNT_AT_MOST(cells, rows, key);
    if (passed)
        *last = (struct maybe){true, cells[passed - 1].number};
    return number * container->parts[kind].rows_per_block + passed;
}
