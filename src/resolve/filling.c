/* A batch while it fills: its room, how long it may get, and what can be done meanwhile. */
#include "resolve/batch.h"

enum {
    FIRST_ROOM = 1024,

    /* A batch that gets this far is going to be long. */
    FIRST_LIMIT = 16 * 1024,
    /* A larger batch than this gains nothing, unless its module is large too. */
    USUAL_LIMIT = 200 * 1000,
    LARGE_LIMIT = 1200 * 1000,
    LARGE_DWARF_SIZE = 32 * MIB,

    /* About what a batch of the usual size is going to need. */
    USUAL_MEMORY = 8 * MIB,
};

void batch_init(struct batch *batch, struct needs needs)
{
    *batch = (struct batch){.needs = needs, .limit = FIRST_LIMIT};
}

void batch_make_room(struct batch *batch)
{
    /* Room that is never touched costs nothing, and doubling would cost twice the memory. */
    VECTOR_RESERVE(&batch->request_memory, &batch->requests,
                   batch->requests.count < FIRST_ROOM ? FIRST_ROOM : LARGE_LIMIT);
}

static void anticipate(void *context, struct worker *worker)
{
    (void)worker;
    if (!dwarf_anticipate(context))
        memory_warm(USUAL_MEMORY);
}

static uint64_t weight_of(const struct module *module)
{
    return module && module->dwarf ? dwarf_size(module->dwarf) : 0;
}

/* Of the modules so far, the one with the most DWARF; NULL if none has any. */
static struct module *heaviest_module(const struct batch *batch)
{
    struct module *heaviest = NULL;
    for (size_t i = 0; i < batch->requests.count; i++) {
        struct module *module = request_module(&batch->requests.items[i]);
        if (module && !module->is_prepared && module_is_intact(module))
            module_prepare(module);
        if (weight_of(module) > weight_of(heaviest))
            heaviest = module;
    }
    return heaviest;
}

bool batch_raise_limit(struct batch *batch)
{
    if (batch->limit != FIRST_LIMIT)
        return false;
    /* If one batch is the last, what is learnt of a module need not be kept. That is
     * worth a batch's memory where the module's would be more. */
    struct module *module = heaviest_module(batch);
    batch->limit = weight_of(module) < LARGE_DWARF_SIZE ? USUAL_LIMIT : LARGE_LIMIT;
    if (module && module_is_intact(module)) {
        batch->head_start = (struct share){anticipate, module->dwarf, .vacancies = 1};
        batch->pool = module->context->worker->pool;
        pool_offer(batch->pool, &batch->head_start);
    }
    return batch->requests.count < batch->limit;
}

void batch_clear(struct batch *batch)
{
    if (batch->pool)
        pool_withdraw(batch->pool, &batch->head_start);
    arena_clear(&batch->arena);
    batch->pool = NULL;
    batch->requests.count = 0;
    batch->limit = FIRST_LIMIT;
}
