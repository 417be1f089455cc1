/* A batch of requests, in input order, and their answers.
 *
 *     deduplicate and sort -> group by module -> engine and symbols -> input order
 *
 * Formats and filters see nothing of the engine but this. */
#pragma once

#include "dwarf/details.h"
#include "module/module.h"

struct request {
    const struct module_ref *ref; /* NULL if the address is in no module. */
    uint64_t address;             /* In the module. */
    uint64_t given;               /* As the input has it, to be shown again. */
    struct text input;
    uint32_t slot; /* Of its answer. */
    uint8_t kind;  /* For the filter that made it. */
    bool is_bad;   /* The input was not understood. */
};

/* The module that holds its address, or NULL. */
static inline struct module *request_module(const struct request *request)
{
    struct module *module = request->ref ? request->ref->module : NULL;
    return module && !request->is_bad && module_holds(module, request->address) ? module : NULL;
}

struct answer {
    const struct module *module; /* NULL if no module holds the address. */
    uint64_t address;
    const struct location *location; /* Never NULL. */
    struct symbol *symbol;
};

/* What the output needs. */
struct needs {
    enum detail detail;
    bool symbols;
    bool dies; /* For dwarf/details.h. */
};

struct batch {
    struct needs needs;
    struct arena arena; /* For anything that need last only as long as the batch. */
    struct arena request_memory;
    VECTOR(struct request) requests;
    size_t limit;            /* With so many requests, it is full. */
    struct share head_start; /* For an idle thread, while input is still being read. */
    struct pool *pool;       /* Where that is on offer, if it is. */

    /* One for each distinct address, after one that stands for no answer. */
    size_t slot_count;
    struct location *locations;
    struct symbol **symbols;
};

void batch_init(struct batch *batch, struct needs needs);

void batch_make_room(struct batch *batch);

/* Returns the index of the request. */
static inline size_t batch_add(struct batch *batch, struct request request)
{
    if (batch->requests.count == batch->requests.capacity)
        batch_make_room(batch);
    batch->requests.items[batch->requests.count] = request;
    return batch->requests.count++;
}

bool batch_raise_limit(struct batch *batch);

/* Returns whether the batch may take more. Once it is long, this prepares its modules, to
 * see how long it should get, and lets another thread start on the largest. */
static inline bool batch_go_on(struct batch *batch)
{
    return batch->requests.count < batch->limit || batch_raise_limit(batch);
}

/* On the main thread. With IS_LAST, the modules can answer no further batch. */
void batch_resolve(struct batch *batch, struct context *context, bool is_last);

void batch_clear(struct batch *batch);

static inline struct answer batch_answer(const struct batch *batch, const struct request *request)
{
    return (struct answer){request->slot ? request->ref->module : NULL, request->address,
                           &batch->locations[request->slot], batch->symbols[request->slot]};
}

enum miss batch_miss(const struct batch *batch, const struct request *request);

/* As in JSON: "no-module", say. */
const char *miss_name(enum miss miss);
