/* Fuzzes the reader of indexes. An input is an index, whose checksums are first put right: they
 * would stop nearly every change, and a hostile file can have any. */
#include "index/index.h"
#include "harness.h"

enum { ADDRESS_COUNT = 512, MAX_BLOCKS = 256 };

static void put_checksum(uint8_t *at, uint32_t checksum)
{
    checksum = htole32(checksum);
    memcpy(at, &checksum, sizeof checksum);
}

static void seal_part(uint8_t *bytes, size_t size, struct cursor head)
{
    const uint32_t kind = cursor_u32(&head);
    cursor_skip(&head, 12);
    const uint64_t block_count = cursor_u64(&head);
    struct cursor directory = {bytes, bytes + size, false, false};
    cursor_skip(&directory, cursor_u64(&head));
    for (uint64_t number = 0; number < block_count && number < MAX_BLOCKS; number++) {
        const uint64_t key = cursor_u64(&directory), start = cursor_u64(&directory);
        struct cursor next = directory;
        const uint64_t next_key = cursor_u64(&next), end = cursor_u64(&next);
        if (start < end && end <= size && end - start >= 4)
            put_checksum(bytes + start, block_checksum(kind, number, key, next_key,
                                                       text_between((char *)bytes + start + 4,
                                                                    (char *)bytes + end)));
    }
}

static void seal(uint8_t *bytes, size_t size)
{
    struct cursor head = {bytes, bytes + size, false, false};
    cursor_skip(&head, INDEX_HEADER_SIZE - INDEX_RELEASE_SIZE - 4);
    const uint64_t part_count = cursor_u32(&head);
    cursor_skip(&head, INDEX_RELEASE_SIZE);
    for (uint64_t i = 0; i < part_count && !head.failed; i++)
        seal_part(bytes, size, cursor_split(&head, INDEX_PART_SIZE));
    if (!head.failed)
        put_checksum(bytes + INDEX_CHECKED_FROM - 4,
                     head_checksum(text_between((char *)bytes, (const char *)head.next)));
}

static void touch_symbols(struct symbol_list symbols)
{
    for (size_t i = 0; i < symbols.count; i++) {
        touch(symbols.items[i].name.text);
        touch(symbols.items[i].file);
    }
}

static void read_index(const struct container *container, struct worker *worker)
{
    struct shared_arena memory = shared_arena_create(worker->pool);
    struct source *source = index_source_create(container, &memory, worker);
    uint64_t addresses[ADDRESS_COUNT];
    struct location locations[ADDRESS_COUNT];
    struct symbol *symbols[ADDRESS_COUNT];
    const enum detail detail = container->bytes.size % 3;
    for (size_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < ADDRESS_COUNT; i++)
            addresses[i] = 0x1000 + round + i * (1 + 7 * round);
        (round == 2 ? source->methods->consume : source->methods->locate)(
            source,
            &(struct source_query){
                addresses, ADDRESS_COUNT, locations, detail, {DEMANGLE_FULL, true}, symbols},
            worker);
        for (size_t i = 0; i < ADDRESS_COUNT; i++) {
            touch_location(&locations[i]);
            touch_symbols((struct symbol_list){symbols[i], symbols[i] != nullptr});
        }
        index_call_ends_at(container, addresses[99]);
        index_returns_from_signal(container, addresses[99]);
    }
    touch_symbols(index_read_symbols(source, worker));
    touch_symbols(index_read_stubs(source, worker));
    const struct variables variables = source->methods->variables(source, worker);
    for (size_t i = 0; i < variables.count; i++)
        touch_file(variables.items[i].declaration.file);
    shared_arena_destroy(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < INDEX_MAGIC.size)
        return 0;
    AUTO_FREE uint8_t *bytes = xmemdup(data, size, size);
    AUTO_FREE struct container *container = memory_allocate(sizeof *container);
    seal(bytes, size);
    if (container_open(container, (struct text){(const char *)bytes, size}))
        return 0;
    struct worker *worker = pool_create(1);
    read_index(container, worker);
    pool_destroy(worker->pool);
    return 0;
}
