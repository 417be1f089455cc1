#include "resolve/batch.h"

#include <sys/param.h>

/* Below this many addresses, looking up symbols is quicker than waking a thread. */
enum { FEW_ADDRESSES = 1024 };

/* A file is checked before it is read, and again if reading took more seconds than this.
 * No check can cover the moment after it, and one costs a tenth of a lone answer. */
#define MOMENT 100e-6

/* One module's part of the batch. */
struct group {
    struct module *module;
    size_t first, count; /* Of its slots. */
    const struct run *run;
};

struct run {
    struct batch *batch;
    uint64_t *addresses; /* One for each slot. */
    VECTOR(struct group) groups;
    bool is_last;
};

/* Sorts the requests that have a module by its number, and then by address. Each pair
 * holds an address, and a module's number above the index of a request. */
static struct pair *sort_requests(const struct batch *batch, size_t *count, struct arena *scratch)
{
    struct pair *pairs = ARENA_ARRAY(scratch, struct pair, batch->requests.count);
    uint64_t numbers_differ = 0;
    *count = 0;
    for (size_t i = 0; i < batch->requests.count; i++) {
        const struct module *module = request_module(&batch->requests.items[i]);
        if (!module)
            continue;
        pairs[(*count)++] =
            (struct pair){batch->requests.items[i].address, (uint64_t)module->number << 32 | i};
        numbers_differ |= module->number ^ pairs[0].value >> 32;
    }
    sort_pairs(pairs, *count, scratch);
    if (!numbers_differ)
        return pairs;

    struct pair *order = ARENA_ARRAY(scratch, struct pair, *count);
    for (size_t i = 0; i < *count; i++)
        order[i] = (struct pair){pairs[i].value >> 32, i};
    sort_pairs(order, *count, scratch);
    for (size_t i = 0; i < *count; i++)
        order[i] = pairs[order[i].value];
    return order;
}

/* Gives each request its slot, and each module its group. */
static void deduplicate(struct run *run, struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    struct batch *batch = run->batch;
    size_t count = 0;
    const struct pair *pairs = sort_requests(batch, &count, scratch);
    run->addresses = ARENA_ARRAY(&batch->arena, uint64_t, count + 1);
    size_t slots = 1;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(
            &batch->requests.items[(uint32_t)pairs[MIN(i + 16, count - 1)].value].slot);
        struct request *request = &batch->requests.items[(uint32_t)pairs[i].value];
        const bool new_module = i == 0 || pairs[i].value >> 32 != pairs[i - 1].value >> 32;
        if (new_module)
            VECTOR_PUSH(&batch->arena, &run->groups,
                        (struct group){request->ref->module, slots, 0, run});
        const bool is_new = new_module || pairs[i].key != pairs[i - 1].key;
        run->addresses[slots] = pairs[i].key;
        slots += is_new;
        run->groups.items[run->groups.count - 1].count += is_new;
        request->slot = (uint32_t)slots - 1;
    }
    batch->slot_count = slots;
}

static void find_locations(const struct group *group, struct worker *worker)
{
    const struct run *run = group->run;
    const struct module *module = group->module;
    struct dwarf_query query = {run->addresses + group->first, group->count,
                                run->batch->locations + group->first, run->batch->needs.detail,
                                run->is_last};
    if (!module->dwarf) {
        memset(query.locations, 0, query.count * sizeof *query.locations);
        return;
    }
    ARENA_SCOPE(&worker->scratch);
    if (module->dwarf_offset) {
        uint64_t *shifted = ARENA_ARRAY(&worker->scratch, uint64_t, query.count);
        for (size_t i = 0; i < query.count; i++)
            shifted[i] = query.addresses[i] + module->dwarf_offset;
        query.addresses = shifted;
    }
    module->context->report->units_swept += dwarf_locate(module->dwarf, &query, worker);
}

static void find_symbols(const struct group *group, struct worker *worker)
{
    const struct run *run = group->run;
    struct symbol **found = run->batch->symbols + group->first;
    if (run->batch->needs.symbols)
        symbols_find_all(module_symbols(group->module, worker), run->addresses + group->first,
                         group->count, found, &worker->scratch);
    else
        memset(found, 0, group->count * sizeof(struct symbol *));
}

static void resolve_half(void *context, size_t half, struct worker *worker)
{
    (half == 0 ? find_locations : find_symbols)(context, worker);
}

static void resolve_group(void *context, size_t index, struct worker *worker)
{
    const struct run *run = context;
    struct group *group = &run->groups.items[index];
    if (group->module->has_changed)
        return;
    if (run->batch->needs.symbols && (group->count > FEW_ADDRESSES || !group->module->symbols)) {
        pool_for(worker, 2, resolve_half, group);
    } else {
        find_locations(group, worker);
        find_symbols(group, worker);
    }
}

static void check_group(const struct group *group, bool looks_again)
{
    const bool is_intact =
        looks_again ? module_is_intact(group->module) : !group->module->has_changed;
    module_report_damage(group->module);
    for (size_t slot = group->first; !is_intact && slot < group->first + group->count; slot++) {
        group->run->batch->locations[slot] = (struct location){.damaged = true};
        group->run->batch->symbols[slot] = NULL;
    }
}

void batch_resolve(struct batch *batch, struct context *context, bool is_last)
{
    struct run run = {.batch = batch, .is_last = is_last && !batch->needs.dies};
    deduplicate(&run, &context->worker->scratch);
    batch->locations = ARENA_ARRAY(&batch->arena, struct location, batch->slot_count);
    batch->symbols = ARENA_ARRAY(&batch->arena, struct symbol *, batch->slot_count);
    batch->locations[0] = (struct location){0};
    batch->symbols[0] = NULL;

    const double start = report_clock();
    for (size_t i = 0; i < run.groups.count; i++)
        if (module_is_intact(run.groups.items[i].module))
            module_prepare(run.groups.items[i].module);
    pool_for(context->worker, run.groups.count, resolve_group, &run);
    const bool looks_again = report_clock() - start > MOMENT;
    for (size_t i = 0; i < run.groups.count; i++)
        check_group(&run.groups.items[i], looks_again);
}

enum miss batch_miss(const struct batch *batch, const struct request *request)
{
    const struct answer answer = batch_answer(batch, request);
    if (answer.location->place.file)
        return MISS_NONE;
    if (request->is_bad)
        return MISS_BAD_INPUT;
    if (!request->ref || !request->ref->module)
        return request->ref ? request->ref->miss : MISS_NO_MODULE;
    if (!answer.module || answer.module->dwarf)
        return answer.location->damaged ? MISS_DAMAGED : MISS_NOT_COVERED;
    return answer.module->is_damaged ? MISS_DAMAGED : MISS_NO_DEBUG_INFO;
}

const char *miss_name(enum miss miss)
{
    static const char *const names[MISS_COUNT] = {
        [MISS_BAD_INPUT] = "bad-input",
        [MISS_NO_MODULE] = "no-module",
        [MISS_BUILD_ID_MISMATCH] = "build-id-mismatch",
        [MISS_NO_DEBUG_INFO] = "no-debug-info",
        [MISS_DAMAGED] = "damaged",
        [MISS_NOT_COVERED] = "not-covered",
    };
    return names[miss];
}
