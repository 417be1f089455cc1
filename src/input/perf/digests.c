#include "input/perf/digests.h"

#include "base/table.h"

struct digests {
    uint32_t count;
    struct own_digests {
        struct arena arena;
        struct table frames;
        char padding[CACHE_LINE];
    } by_worker[];
};

static struct perf_digest *digest_frame(struct own_digests *own, struct text line)
{
    const uint64_t hash = text_hash(line);
    struct perf_digest *known = table_find_text(&own->frames, hash, line);
    if (known)
        return known;
    const struct text copy = arena_text(&own->arena, line);
    return table_add(&own->frames, hash,
                     ARENA_NEW(&own->arena, struct perf_digest,
                               .frame = {copy, hash, nullptr, perf_parse_frame(copy)}, true),
                     &own->arena);
}

static bool digest_line(void *context, struct text line, union digest *digest,
                        struct worker *worker)
{
    struct own_digests *own = &((struct digests *)context)->by_worker[worker->number];
    if (line.size == 0)
        return false;
    if (perf_is_chain_frame(line, false))
        digest->record = digest_frame(own, line);
    else if (!perf_find_event(line).size)
        digest->record =
            ARENA_NEW(&own->arena, struct perf_digest, .header = perf_parse_header(line));
    return digest->record;
}

struct digester perf_digester_create(const struct pool *pool)
{
    const uint32_t count = pool_size(pool);
    struct digests *digests = memory_zeros(sizeof *digests + count * sizeof *digests->by_worker);
    digests->count = count;
    return (struct digester){digest_line, digests};
}

void perf_digester_clear(struct digester digester)
{
    struct digests *digests = digester.context;
    for (uint32_t i = 0; i < digests->count; i++) {
        arena_clear(&digests->by_worker[i].arena);
        digests->by_worker[i].frames = (struct table){};
    }
}
