#include "input/log/parts.h"

#include "input/log/bare.h"
#include "input/log/unwrap.h"

enum {
    /* No producer's frames come on longer lines, and patterns are slow to fail on them. */
    MAX_SCANNED_SIZE = 64 * KIB,
    /* A line with more matches for its size is not digested, since they would all be kept. */
    BYTES_PER_MATCH = 32,
};

struct digests {
    struct crash_scanner *scanner;
    uint32_t count;
    struct own_digests {
        struct arena arena;
        struct crash_matches matches;
        char padding[CACHE_LINE];
    } by_worker[];
};

static struct log_part scan_part(struct digests *digests, struct crash_matches *matches,
                                 struct text text, bool in_backtrace, struct arena *arena)
{
    struct log_part part = {.text = text};
    crash_scan(digests->scanner, text.size <= MAX_SCANNED_SIZE ? text : TEXT(""), in_backtrace,
               matches);
    const size_t count = matches->all.count;
    if ((count == 0 || matches->all.items[count - 1].format->meaning == TELLS_BACKTRACE) &&
        text.size <= MAX_SCANNED_SIZE && bare_may_be_in(text))
        part.has_other_addresses = !bare_find(text, matches);
    part.match_count = matches->all.count;
    part.matches = part.match_count ? VECTOR_COPY(arena, &matches->all) : nullptr;
    return part;
}

bool log_may_have_parts(struct digester digester, struct text line)
{
    return crash_may_be_in(((const struct digests *)digester.context)->scanner, line);
}

struct log_parts log_parts_of(struct digester digester, struct text line, bool in_backtrace,
                              struct worker *worker, struct arena *arena)
{
    struct digests *digests = digester.context;
    struct crash_matches *matches = &digests->by_worker[worker->number].matches;
    struct text rest = log_unwrap(line, arena);
    size_t count = 1;
    for (size_t i = 0; rest.data != line.data && i < rest.size; i++)
        count += rest.data[i] == '\n';
    struct log_parts parts = {ARENA_ARRAY(arena, struct log_part, count), count, false};
    for (struct log_part *part = parts.items; part < parts.items + count; part++) {
        const struct text text = count > 1 ? text_take_field(&rest, '\n') : rest;
        *part = scan_part(digests, matches, text, in_backtrace, arena);
        parts.is_incomplete |= matches->is_incomplete;
        for (size_t i = 0; i < part->match_count; i++)
            in_backtrace |= crash_announces_backtrace(part->matches[i].format);
    }
    return parts;
}

static bool digest_line(void *context, struct text line, union digest *digest,
                        struct worker *worker)
{
    struct digests *digests = context;
    if (!crash_may_be_in(digests->scanner, line))
        return true;
    struct arena *arena = &digests->by_worker[worker->number].arena;
    const struct arena_mark mark = arena_mark_of(arena);
    const struct log_parts parts =
        log_parts_of((struct digester){.context = context}, line, false, worker, arena);
    size_t matches = 0;
    for (size_t i = 0; i < parts.count; i++)
        matches += parts.items[i].match_count;
    const bool is_dull = matches == 0 && !parts.is_incomplete;
    const bool is_kept = !is_dull && matches + parts.count / 4 <= 1 + line.size / BYTES_PER_MATCH;
    if (is_kept)
        digest->record = arena_copy(arena, &parts, sizeof parts);
    else
        arena_rewind(&mark);
    return is_dull || is_kept;
}

struct digester log_digester_create(const struct pool *pool)
{
    const uint32_t count = pool_size(pool);
    struct digests *digests = memory_zeros(sizeof *digests + count * sizeof *digests->by_worker);
    digests->scanner = crash_scanner_create(crash_formats, crash_format_count);
    digests->count = count;
    return (struct digester){digest_line, digests};
}

void log_digester_clear(struct digester digester)
{
    struct digests *digests = digester.context;
    for (uint32_t i = 0; i < digests->count; i++)
        arena_clear(&digests->by_worker[i].arena);
}
