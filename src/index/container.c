#include "index/container.h"

#include <isa-l/crc.h>
#include <sys/param.h>

static uint32_t checksum(uint32_t seed, struct text bytes)
{
    return crc32_gzip_refl(seed, (const uint8_t *)bytes.data, bytes.size);
}

uint32_t block_checksum(enum part_kind kind, uint64_t number, uint64_t key, uint64_t next_key,
                        struct text bytes)
{
    const uint64_t place[] = {htole64(kind), htole64(number), htole64(key), htole64(next_key)};
    return checksum(checksum(0, TEXT_OF_OBJECT(place)), bytes);
}

uint32_t head_checksum(struct text head)
{
    return checksum(0, text_after(head, INDEX_CHECKED_FROM));
}

const char *part_name(enum part_kind kind)
{
    static const char *const names[PART_COUNT] = {
        [PART_RUNS] = "the table of addresses",      [PART_FUNCTIONS] = "the table of functions",
        [PART_PLAIN_NAMES] = "the table of names",   [PART_FILES] = "the table of files",
        [PART_SYMBOLS] = "the table of symbols",     [PART_STUBS] = "the table of stubs",
        [PART_VARIABLES] = "the table of variables",
    };
    return names[kind] ?: "the index";
}

static struct cursor cursor_at(struct text bytes, uint64_t offset, uint64_t size)
{
    struct cursor cursor = cursor_of(bytes.data, bytes.size, false);
    cursor_skip(&cursor, offset);
    return cursor_split(&cursor, size);
}

struct block container_block(const struct container *container, enum part_kind kind,
                             uint64_t number)
{
    const struct part *part = &container->parts[kind];
    struct cursor entries = part->directory;
    cursor_skip(&entries, number < part->block_count ? number * INDEX_ENTRY_SIZE : UINT64_MAX);
    struct block block = {.key = cursor_u64(&entries)};
    block.offset = cursor_u64(&entries);
    block.next_key = cursor_u64(&entries);
    block.bytes = cursor_at(container->bytes, block.offset, cursor_u64(&entries) - block.offset);
    const uint32_t stored = cursor_u32(&block.bytes);
    if (block.bytes.failed ||
        stored != block_checksum(kind, number, block.key, block.next_key, cursor_text(block.bytes)))
        cursor_fail(&block.bytes);
    return block;
}

uint64_t container_find(const struct container *container, enum part_kind kind, uint64_t key)
{
    const struct part *part = &container->parts[kind];
    uint64_t low = 0;
    for (uint64_t count = part->block_count; count > 1; count -= count / 2) {
        struct cursor entry = part->directory;
        cursor_skip(&entry, (low + count / 2) * INDEX_ENTRY_SIZE);
        low += cursor_u64(&entry) <= key ? count / 2 : 0;
    }
    return low;
}

/* Parts that a later release has added are passed over. */
static bool read_part(struct container *container, struct cursor *head)
{
    const uint32_t kind = cursor_u32(head);
    struct part part = {.rows_per_block = cursor_u32(head)};
    part.row_count = cursor_u64(head);
    part.block_count = cursor_u64(head);
    part.directory =
        cursor_at(container->bytes, cursor_u64(head), (part.block_count + 1) * INDEX_ENTRY_SIZE);
    if (kind >= PART_COUNT)
        return true;
    container->parts[kind] = part;
    return !part.directory.failed && part.block_count < container->bytes.size &&
           part.rows_per_block <= MAX_ROWS_PER_BLOCK &&
           part.row_count <= part.block_count * part.rows_per_block;
}

#define NEWER(version)                                                                             \
    "index is in format version " version                                                          \
    ", and this release reads only 1; upgrade, or make it again"

/* A problem outlasts its file, so it has to be a constant. */
static const char *newer_format(uint32_t version)
{
    static const char *const problems[] = {NEWER("2"), NEWER("3"), NEWER("4"), NEWER("5"),
                                           NEWER("6"), NEWER("7"), NEWER("8"), NEWER("9 or later")};
    return problems[MIN(version - (INDEX_VERSION + 1), countof(problems) - 1)];
}

static const char *read_head(struct container *container, struct text bytes)
{
    memset(container, 0, offsetof(struct container, decoders));
    container->bytes = bytes;
    struct cursor head = cursor_at(bytes, INDEX_MAGIC.size, bytes.size - INDEX_MAGIC.size);
    const uint32_t version = cursor_u32(&head), stored = cursor_u32(&head);
    if (version > INDEX_VERSION)
        return newer_format(version);
    cursor_skip(&head, INDEX_BUILD_ID_ROOM);
    const uint64_t size = cursor_u64(&head);
    container->flags = cursor_u32(&head);
    const uint64_t part_count = cursor_u32(&head);
    const char release[INDEX_RELEASE_SIZE] = PACKAGE_VERSION;
    container->is_of_this_release =
        text_equals(cursor_text(cursor_split(&head, sizeof release)), TEXT_OF_OBJECT(release));
    head = cursor_split(&head, part_count * INDEX_PART_SIZE);
    if (head.failed)
        return "truncated index";
    if (version != INDEX_VERSION ||
        stored != head_checksum(text_between(bytes.data, (const char *)head.end)))
        return "damaged index";
    if (size > bytes.size)
        return "truncated index";
    while (cursor_left(&head))
        if (!read_part(container, &head))
            return "damaged index";
    const struct cursor skeleton = container_block(container, PART_SKELETON, 0).bytes;
    container->skeleton = cursor_text(skeleton);
    return skeleton.failed ? "damaged index" : nullptr;
}

static bool read_codes(struct container *container)
{
    struct cursor codes = container_block(container, PART_CODES, 0).bytes;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        struct code_lengths lengths;
        for (size_t token = 0; token < TOKEN_COUNT; token += 2) {
            const uint8_t pair = cursor_u8(&codes);
            lengths.of[token] = pair & 15;
            lengths.of[token + 1] = pair >> 4;
        }
        if (!decoder_init(&container->decoders[field], &lengths))
            return false;
    }
    return !codes.failed;
}

static bool is_sound(const struct container *container, enum part_kind kind)
{
    for (uint64_t number = 0; number < container->parts[kind].block_count; number++)
        if (container_block(container, kind, number).bytes.failed)
            return false;
    return true;
}

uint32_t container_peek_flags(struct text bytes)
{
    struct cursor flags = cursor_at(
        bytes, INDEX_BUILD_ID_AT + INDEX_BUILD_ID_ROOM + sizeof(uint64_t), sizeof(uint32_t));
    return cursor_u32(&flags);
}

bool container_is_sound(const struct container *container)
{
    bool sound = true;
    for (enum part_kind kind = 0; kind < PART_COUNT; kind++)
        sound = sound && is_sound(container, kind);
    return sound;
}

const char *container_open(struct container *container, struct text bytes)
{
    /* Calls and signals decide which file a trace is from, so by then it is too late to
     * doubt them. */
    return read_head(container, bytes)
               ?: read_codes(container) && is_sound(container, PART_CALLS) &&
                      is_sound(container, PART_SIGNALS)
                  ? nullptr
                  : "damaged index";
}
