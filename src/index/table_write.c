#include "index/table_write.h"

#include "base/console.h"

#include <sys/param.h>
#include <zstd.h>

enum {
    /* A look-up unpacks a whole block for one row, and a larger block packs better. */
    TEXT_BLOCK_SIZE = 4 * KIB,
    MAX_ROWS_OF_TEXT = 64,
    NUMBERS_PER_BLOCK = 144,
    ZSTD_LEVEL = 3,
    BLOCKS_PER_TASK = 64,
};

struct writing {
    struct draft *draft;
    struct draft_part *part;
    struct schema schema;
    size_t columns;
    const union cell *cells;
};

static void add_rows(struct buffer *out, const struct writing *writing, const union cell *cells,
                     size_t rows)
{
    const struct schema schema = writing->schema;
    for (size_t column = 0; column < writing->columns; column++) {
        uint64_t last = 0;
        for (size_t row = 0; row < rows; row++) {
            const union cell cell = cells[row * writing->columns + column];
            if (column >= schema.numbers) {
                buffer_add(out, (struct text){cell.string, strlen(cell.string) + 1});
                continue;
            }
            const uint64_t number =
                column < schema.deltas ? zigzag(cell.number - last) : cell.number;
            last = cell.number;
            if (schema.strings)
                buffer_add_uleb(out, number);
            else
                draft_put(out, (enum field)(schema.first_field + column), number);
        }
    }
}

static struct text compress(ZSTD_CCtx *zstd, struct text bytes, struct arena *scratch)
{
    const size_t room = ZSTD_compressBound(bytes.size);
    char *packed = arena_allocate(scratch, room);
    const size_t size =
        zstd ? ZSTD_compressCCtx(zstd, packed, room, bytes.data, bytes.size, ZSTD_LEVEL) : 0;
    if (size == 0 || ZSTD_isError(size))
        fatal("out of memory");
    return (struct text){packed, size};
}

static void write_blocks(void *context, size_t first_block, size_t end_block, struct worker *worker)
{
    const struct writing *writing = context;
    const struct draft_part *part = writing->part;
    struct arena *home = shared_arena_part(&writing->draft->memory, worker);
    ZSTD_CCtx *zstd = writing->schema.strings ? ZSTD_createCCtx() : nullptr;
    for (size_t i = first_block; i < end_block; i++) {
        ARENA_SCOPE(&worker->scratch);
        const size_t first = i * part->rows_per_block;
        const union cell *cells = writing->cells + first * writing->columns;
        struct buffer out = {.arena = &worker->scratch};
        add_rows(&out, writing, cells, MIN(part->rows_per_block, part->row_count - first));
        /* A table of one number is searched by value. */
        struct draft_block *block = &part->blocks[i];
        block->key = i && writing->columns == 1 && writing->schema.numbers ? cells->number : first;
        if (writing->schema.strings)
            block->bytes = arena_text(home, compress(zstd, buffer_text(&out), out.arena));
        else
            block->numbers[0] = arena_text(home, buffer_text(&out));
    }
    ZSTD_freeCCtx(zstd);
}

static uint32_t rows_per_block(const struct writing *writing, size_t count)
{
    if (!writing->schema.strings)
        return (uint32_t)(NUMBERS_PER_BLOCK / MAX(writing->columns, 1));
    uint64_t size = 1;
    for (size_t i = 0; i < count * writing->columns; i++)
        size += i % writing->columns < writing->schema.numbers
                    ? 1
                    : strlen(writing->cells[i].string) + 1;
    return (uint32_t)MIN(MAX(TEXT_BLOCK_SIZE * count / size, 1), MAX_ROWS_OF_TEXT);
}

void table_write(struct draft *draft, enum part_kind kind, const union cell *cells, size_t count,
                 struct worker *worker)
{
    const struct schema schema = schema_of(kind);
    struct writing writing = {draft, &draft->parts[kind], schema,
                              (size_t)schema.numbers + schema.strings, cells};
    const uint32_t rows = rows_per_block(&writing, count);
    const size_t block_count = howmany(count, rows);
    *writing.part = (struct draft_part){
        ARENA_ZEROS(shared_arena_part(&draft->memory, worker), struct draft_block, block_count),
        block_count, count, rows};
    pool_for_parts(worker, block_count, BLOCKS_PER_TASK, write_blocks, &writing);
}
