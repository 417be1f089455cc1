#include "index/draft.h"

#include "index/container.h"

#include <sys/param.h>

enum { BLOCKS_PER_TASK = 64 };

struct tally {
    uint64_t of[FIELD_COUNT][TOKEN_COUNT];
};

/* A pass through the blocks of one part. */
struct pass {
    struct draft *draft;
    struct draft_part *part;
    struct tally **tallies;         /* By worker. */
    const struct encoder *encoders; /* Null while it is only counting. */
};

static void pass_block(const struct pass *pass, struct draft_block *block, struct worker *worker)
{
    struct arena *home = shared_arena_part(&pass->draft->memory, worker);
    if (!pass->tallies[worker->number])
        pass->tallies[worker->number] = ARENA_ZEROS(home, struct tally, 1);
    struct tally *tally = pass->tallies[worker->number];
    ARENA_SCOPE(&worker->scratch);
    struct buffer out = {.arena = &worker->scratch};
    struct bit_writer writer = {.out = &out};
    for (size_t i = 0; i < countof(block->numbers) && block->numbers[i].size; i++) {
        struct cursor numbers = cursor_of(block->numbers[i].data, block->numbers[i].size, false);
        while (cursor_left(&numbers)) {
            const enum field field = cursor_u8(&numbers);
            const uint64_t number = cursor_uleb(&numbers);
            if (pass->encoders)
                bit_writer_put(&writer, &pass->encoders[field], number);
            else
                tally->of[field][token_of(number)]++;
        }
    }
    bit_writer_finish(&writer);
    if (out.count)
        block->bytes = arena_text(home, buffer_text(&out));
}

static void pass_blocks(void *context, size_t first, size_t end, struct worker *worker)
{
    const struct pass *pass = context;
    for (size_t i = first; i < end; i++)
        pass_block(pass, &pass->part->blocks[i], worker);
}

static void pass_parts(struct pass *pass, struct worker *worker)
{
    for (pass->part = pass->draft->parts; pass->part < pass->draft->parts + PART_COUNT;
         pass->part++)
        pool_for_parts(worker, pass->part->block_count, BLOCKS_PER_TASK, pass_blocks, pass);
}

void draft_set_bytes(struct draft *draft, enum part_kind kind, struct text bytes,
                     struct worker *worker)
{
    draft->parts[kind] = (struct draft_part){
        ARENA_NEW(shared_arena_part(&draft->memory, worker), struct draft_block, .bytes = bytes),
        .block_count = 1};
}

static void encode(struct draft *draft, struct worker *worker)
{
    struct arena *home = shared_arena_part(&draft->memory, worker);
    struct pass pass = {draft,
                        .tallies = ARENA_ZEROS(home, struct tally *, pool_size(worker->pool))};
    pass_parts(&pass, worker);

    struct encoder *encoders = ARENA_ARRAY(home, struct encoder, FIELD_COUNT);
    struct buffer codes = {.arena = home};
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        uint64_t counts[TOKEN_COUNT] = {};
        for (size_t i = 0; i < pool_size(worker->pool); i++)
            for (size_t token = 0; pass.tallies[i] && token < TOKEN_COUNT; token++)
                counts[token] += pass.tallies[i]->of[field][token];
        const struct code_lengths lengths = huffman_lengths(counts);
        encoder_init(&encoders[field], &lengths);
        for (size_t token = 0; token < TOKEN_COUNT; token += 2)
            buffer_add_char(&codes, (char)(lengths.of[token] | lengths.of[token + 1] << 4));
    }
    pass.encoders = encoders;
    pass_parts(&pass, worker);
    draft_set_bytes(draft, PART_CODES, buffer_text(&codes), worker);
}

static void add_u32(struct buffer *out, uint32_t number)
{
    number = htole32(number);
    buffer_add(out, TEXT_OF_OBJECT(number));
}

static void add_u64(struct buffer *out, uint64_t number)
{
    number = htole64(number);
    buffer_add(out, TEXT_OF_OBJECT(number));
}

static uint64_t key_at(const struct draft_part *part, size_t number)
{
    return number < part->block_count ? part->blocks[number].key : UINT64_MAX;
}

static uint64_t size_of(const struct draft_part *part)
{
    uint64_t size = (part->block_count + 1) * INDEX_ENTRY_SIZE;
    for (size_t i = 0; i < part->block_count; i++)
        size += sizeof(uint32_t) + part->blocks[i].bytes.size;
    return size;
}

static void add_part(struct buffer *out, enum part_kind kind, const struct draft_part *part)
{
    uint64_t offset = out->count + (part->block_count + 1) * INDEX_ENTRY_SIZE;
    for (size_t i = 0; i <= part->block_count; i++) {
        add_u64(out, key_at(part, i));
        add_u64(out, offset);
        offset += i < part->block_count ? sizeof(uint32_t) + part->blocks[i].bytes.size : 0;
    }
    for (size_t i = 0; i < part->block_count; i++) {
        add_u32(out, block_checksum(kind, i, key_at(part, i), key_at(part, i + 1),
                                    part->blocks[i].bytes));
        buffer_add(out, part->blocks[i].bytes);
    }
}

struct text draft_finish(struct draft *draft, struct worker *worker)
{
    encode(draft, worker);
    uint64_t offsets[PART_COUNT + 1] = {INDEX_HEADER_SIZE + PART_COUNT * INDEX_PART_SIZE};
    for (enum part_kind kind = 0; kind < PART_COUNT; kind++)
        offsets[kind + 1] = offsets[kind] + size_of(&draft->parts[kind]);
    struct buffer out = {.arena = shared_arena_part(&draft->memory, worker)};
    VECTOR_RESERVE(out.arena, &out, offsets[PART_COUNT]);

    const char release[INDEX_RELEASE_SIZE] = PACKAGE_VERSION;
    buffer_add(&out, INDEX_MAGIC);
    add_u32(&out, INDEX_VERSION);
    char *checksum = buffer_extend(&out, sizeof(uint32_t));
    char *id = memset(buffer_extend(&out, INDEX_BUILD_ID_ROOM), 0, INDEX_BUILD_ID_ROOM);
    id[0] = (char)draft->build_id.size;
    memcpy(id + 1, draft->build_id.bytes, draft->build_id.size);
    add_u64(&out, offsets[PART_COUNT]);
    add_u32(&out, draft->flags);
    add_u32(&out, PART_COUNT);
    buffer_add(&out, TEXT_OF_OBJECT(release));
    for (enum part_kind kind = 0; kind < PART_COUNT; kind++) {
        add_u32(&out, kind);
        add_u32(&out, draft->parts[kind].rows_per_block);
        add_u64(&out, draft->parts[kind].row_count);
        add_u64(&out, draft->parts[kind].block_count);
        add_u64(&out, offsets[kind]);
    }
    const uint32_t sum = htole32(head_checksum(buffer_text(&out)));
    memcpy(checksum, &sum, sizeof sum);
    for (enum part_kind kind = 0; kind < PART_COUNT; kind++)
        add_part(&out, kind, &draft->parts[kind]);
    return buffer_text(&out);
}
