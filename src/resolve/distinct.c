#include "resolve/distinct.h"

#include "base/sort.h"

#include <sys/param.h>

enum { PART_SIZE = 8192, BUCKET_SIZE = 8192, MAX_BUCKETS = 256, SAMPLES_PER_BUCKET = 8 };

/* Each pair here holds an address, and a group's number above the index of a request. */
struct bucket {
    struct pair *pairs;
    size_t count;
    size_t distinct, first_slot;
};

struct sorting {
    struct batch *batch;
    uint64_t *addresses;
    const struct pair *bounds; /* The least that each bucket takes. The first is unused. */
    struct bucket *buckets;
    size_t bucket_count; /* A power of two. */

    struct pair *parts; /* PART_SIZE apart. */
    size_t part_count;
    uint16_t *starts; /* For each part, where each bucket starts in it, and the last one ends. */
};

static struct pair pair_for(const struct batch *batch, size_t index)
{
    const struct request *request = &batch->requests.items[index];
    return (struct pair){request->address, (uint64_t)request->slot << 32 | index};
}

static uint32_t group_of(struct pair pair)
{
    return (uint32_t)(pair.value >> 32);
}

static void sort(const struct batch *batch, struct pair *pairs, size_t count, struct arena *scratch)
{
    sort_pairs(pairs, count, scratch);
    if (batch->groups.count == 1)
        return;
    ARENA_SCOPE(scratch);
    const struct pair *by_address = arena_copy(scratch, pairs, count * sizeof *pairs);
    for (size_t i = 0; i < count; i++)
        pairs[i] = (struct pair){group_of(by_address[i]), i};
    sort_pairs(pairs, count, scratch);
    for (size_t i = 0; i < count; i++)
        pairs[i] = by_address[pairs[i].value];
}

static void choose_bounds(struct sorting *sorting, struct arena *scratch)
{
    const struct batch *batch = sorting->batch;
    size_t buckets = 1;
    while (buckets < MAX_BUCKETS && buckets * BUCKET_SIZE < batch->requests.count)
        buckets *= 2;
    const size_t wanted = buckets > 1 ? buckets * SAMPLES_PER_BUCKET : 0;
    struct pair *samples = ARENA_ARRAY(scratch, struct pair, wanted);
    size_t count = 0;
    for (size_t i = 0; i < wanted; i++) {
        samples[count] = pair_for(batch, batch->requests.count / wanted * i);
        count += group_of(samples[count]) > 0;
    }
    sort(batch, samples, count, scratch);
    sorting->bucket_count = count ? buckets : 1;
    struct pair *bounds = ARENA_ARRAY(scratch, struct pair, sorting->bucket_count);
    for (size_t i = 1; i < sorting->bucket_count; i++)
        bounds[i] = samples[i * count / buckets];
    sorting->bounds = bounds;
}

static size_t bucket_of(const struct sorting *sorting, struct pair pair)
{
    size_t bucket = 0;
    for (size_t step = sorting->bucket_count / 2; step > 0; step /= 2) {
        const struct pair bound = sorting->bounds[bucket + step];
        bucket += group_of(bound) < group_of(pair) + (bound.key <= pair.key) ? step : 0;
    }
    return bucket;
}

static uint16_t *starts_of(const struct sorting *sorting, size_t part)
{
    return sorting->starts + part * (sorting->bucket_count + 1);
}

/* Requests that have no group are left out. */
static void split_part(void *context, size_t first, size_t end, struct worker *)
{
    const struct sorting sorting = *(const struct sorting *)context;
    uint16_t next[MAX_BUCKETS + 1];
    uint8_t buckets[PART_SIZE];
    memset(next, 0, (sorting.bucket_count + 1) * sizeof *next);
    for (size_t i = first; i < end; i++) {
        const struct pair pair = pair_for(sorting.batch, i);
        buckets[i - first] = (uint8_t)bucket_of(&sorting, pair);
        if (group_of(pair))
            next[buckets[i - first] + 1]++;
    }
    for (size_t bucket = 0; bucket < sorting.bucket_count; bucket++)
        next[bucket + 1] += next[bucket];
    memcpy(starts_of(&sorting, first / PART_SIZE), next, (sorting.bucket_count + 1) * sizeof *next);
    for (size_t i = first; i < end; i++) {
        const struct pair pair = pair_for(sorting.batch, i);
        if (group_of(pair))
            sorting.parts[first + next[buckets[i - first]]++] = pair;
    }
}

static void place_buckets(const struct sorting *sorting, struct arena *scratch)
{
    for (size_t part = 0; part < sorting->part_count; part++) {
        const uint16_t *starts = starts_of(sorting, part);
        for (size_t i = 0; i < sorting->bucket_count; i++)
            sorting->buckets[i].count += (size_t)(starts[i + 1] - starts[i]);
    }
    struct pair *next = ARENA_ARRAY(scratch, struct pair, sorting->batch->requests.count);
    for (size_t i = 0; i < sorting->bucket_count; next += sorting->buckets[i++].count)
        sorting->buckets[i].pairs = next;
}

static bool is_new(const struct pair *pairs, size_t index)
{
    return index == 0 || (pairs[index].key != pairs[index - 1].key) |
                             (group_of(pairs[index]) != group_of(pairs[index - 1]));
}

static void sort_bucket(void *context, size_t index, struct worker *worker)
{
    const struct sorting *sorting = context;
    struct bucket *bucket = &sorting->buckets[index];
    struct pair *const pairs = bucket->pairs;
    size_t count = 0;
    for (size_t part = 0; part < sorting->part_count; part++) {
        const uint16_t *starts = starts_of(sorting, part) + index;
        const size_t size = (size_t)(starts[1] - starts[0]);
        memcpy(pairs + count, sorting->parts + part * PART_SIZE + starts[0], size * sizeof *pairs);
        count += size;
    }
    sort(sorting->batch, pairs, count, &worker->scratch);

    for (size_t i = 0; i < count;) {
        const uint32_t group = group_of(pairs[i]);
        size_t distinct = 0;
        for (; i < count && group_of(pairs[i]) == group; i++)
            distinct += is_new(pairs, i);
        __atomic_fetch_add(&sorting->batch->groups.items[group - 1].count, distinct,
                           __ATOMIC_RELAXED);
        bucket->distinct += distinct;
    }
}

static void number_bucket(void *context, size_t index, struct worker *)
{
    const struct sorting *sorting = context;
    const struct bucket bucket = sorting->buckets[index];
    struct request *requests = sorting->batch->requests.items;
    for (size_t i = 0, slot = bucket.first_slot - 1; i < bucket.count; i++) {
        const size_t soon = (uint32_t)bucket.pairs[MIN(i + 16, bucket.count - 1)].value;
        __builtin_prefetch(&requests[soon].slot, true);
        slot += is_new(bucket.pairs, i);
        sorting->addresses[slot] = bucket.pairs[i].key;
        requests[(uint32_t)bucket.pairs[i].value].slot = (uint32_t)slot;
    }
}

void batch_find_distinct(struct batch *batch)
{
    struct worker *worker = batch->worker;
    struct arena *scratch = &worker->scratch;
    ARENA_SCOPE(scratch);
    const size_t count = batch->requests.count;
    struct sorting sorting = {batch, .parts = ARENA_ARRAY(scratch, struct pair, count),
                              .part_count = howmany(count, PART_SIZE)};
    choose_bounds(&sorting, scratch);
    sorting.buckets = ARENA_ZEROS(scratch, struct bucket, sorting.bucket_count);
    sorting.starts = ARENA_ARRAY(scratch, uint16_t, sorting.part_count *(sorting.bucket_count + 1));
    pool_for_parts(worker, count, PART_SIZE, split_part, &sorting);
    place_buckets(&sorting, scratch);
    pool_for(worker, sorting.bucket_count, sort_bucket, &sorting);

    batch->slot_count = 1;
    for (size_t i = 0; i < sorting.bucket_count; i++) {
        sorting.buckets[i].first_slot = batch->slot_count;
        batch->slot_count += sorting.buckets[i].distinct;
    }
    for (size_t i = 0, first = 1; i < batch->groups.count; first += batch->groups.items[i++].count)
        batch->groups.items[i].first = first;
    batch->addresses = sorting.addresses = ARENA_ARRAY(&batch->arena, uint64_t, batch->slot_count);
    pool_for(worker, sorting.bucket_count, number_bucket, &sorting);
}
