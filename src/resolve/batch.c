#include "resolve/batch.h"

#include "module/catalog.h"

#include <sys/param.h>

enum {
    FIRST_ROOM = 1024,
    STRIDE = 32 * 1024,

    /* A batch that gets this far is going to be long. */
    FIRST_LIMIT = 16 * 1024,
    /* A larger batch than this gains nothing, unless its module is large too. */
    USUAL_LIMIT = 200 * 1000,
    LARGE_LIMIT = 1200 * 1000,
    LARGE_SOURCE_SIZE = 32 * MIB,
};

void batch_init(struct batch *batch, struct needs needs, struct catalog *catalog)
{
    *batch = (struct batch){needs, catalog, catalog->loader.worker, .limit = FIRST_LIMIT,
                            .is_crowded = &catalog->loader.in_batch.is_crowded};
}

void batch_make_room(struct batch *batch)
{
    const size_t count = batch->requests.count;
    /* Room that is never touched costs nothing, and doubling would cost twice the memory. */
    if (count == batch->requests.capacity)
        VECTOR_RESERVE(&batch->request_memory, &batch->requests,
                       count < FIRST_ROOM ? FIRST_ROOM : LARGE_LIMIT);
    const size_t more = MIN(batch->requests.capacity - count, MIN(MAX(count, FIRST_ROOM), STRIDE));
    if (count >= FIRST_LIMIT)
        pool_populate(batch->worker, batch->requests.items + count, more * sizeof(struct request));
    batch->ready_requests = count + more;
}

void batch_enlist(struct batch *batch, struct module *module)
{
    const uint32_t *known = table_find(&batch->groups_by_module, (uintptr_t)module);
    batch->last_module = module;
    batch->last_group = known ? *known : (uint32_t)batch->groups.count + 1;
    if (known)
        return;
    VECTOR_PUSH(&batch->arena, &batch->groups,
                (struct group){module, .is_lost = !module_prepare(module)});
    table_add(&batch->groups_by_module, (uintptr_t)module,
              ARENA_NEW(&batch->arena, uint32_t, batch->last_group), &batch->arena);
}

static void anticipate(void *module, struct worker *)
{
    module_anticipate(module);
}

void batch_settle_limit(struct batch *batch)
{
    struct module *largest = nullptr;
    uint64_t size = 0;
    for (size_t i = 0; i < batch->groups.count; i++) {
        const struct group *group = &batch->groups.items[i];
        if (!group->is_lost && module_source_size(group->module) > size)
            size = module_source_size(largest = group->module);
    }
    /* If one batch is the last, what is learnt of a module need not be kept. That is
     * worth a batch's memory where the module's would be more. */
    batch->is_long = true;
    batch->limit = size < LARGE_SOURCE_SIZE ? USUAL_LIMIT : LARGE_LIMIT;
    if (largest) {
        batch->head_start = (struct offer){anticipate, largest, .vacancies = 1};
        pool_offer(batch->worker, &batch->head_start);
    }
}

void batch_end_head_start(struct batch *batch)
{
    if (batch->head_start.work)
        pool_withdraw(batch->worker, &batch->head_start);
    batch->head_start.work = nullptr;
}

void batch_clear(struct batch *batch)
{
    batch_end_head_start(batch);
    arena_clear(&batch->arena);
    *batch = (struct batch){batch->needs,
                            batch->catalog,
                            batch->worker,
                            batch->arena,
                            batch->earlier_requests + batch->requests.count,
                            .request_memory = batch->request_memory,
                            .requests = batch->requests,
                            .ready_requests = batch->ready_requests,
                            .stacks = batch->stacks,
                            .limit = FIRST_LIMIT,
                            .is_crowded = batch->is_crowded};
    struct stacks *stacks = &batch->stacks;
    batch->requests.count = 0;
    stacks->sites.count = stacks->frames.count = stacks->all.count = stacks->lines.count = 0;
}
