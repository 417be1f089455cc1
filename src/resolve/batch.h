/* resolve/: a batch of input, from its requests to their answers.
 *
 *     batch     what a reader fills: requests in input order, and any stacks that they are in
 *     distinct  sorts and deduplicates the requests
 *     resolve   asks each module once
 *     answers   what a report reads afterwards
 *
 * A batch is whatever has arrived, up to limits that keep its memory bounded. */
#pragma once

#include "base/pool.h"
#include "base/table.h"
#include "frame/answer.h"
#include "resolve/stacks.h"
#include "space/place.h"

/* Only llvm-symbolizer's protocol asks for anything but code. */
enum question : uint8_t { ASK_CODE, ASK_DATA, ASK_LOCALS };

struct request {
    const struct module_ref *ref; /* Null if the address is in no module. */
    uint64_t address;             /* In the module. */
    uint64_t shown;               /* As the input has it. */
    struct text input;
    uint32_t slot; /* Of its answer; until that is known, of its group. Zero for none. */
    enum question question;
    bool is_bad; /* The input was not understood. */
};

/* What the report needs. */
struct needs {
    enum detail detail;
    bool symbols, stubs;
    struct wording wording;
    bool sources; /* What an index lacks of them. */
};

/* The answers to the other questions. */
struct extra {
    struct locals locals;
    struct symbol *variable;
    struct place declaration;
};

/* One module's part of the batch. */
struct group {
    struct module *module;
    size_t first, count; /* Of its slots. */
    bool asks_locals, asks_data;
    bool is_redone; /* A debug file of the module's has changed, and has been sought again. */
    bool is_lost;   /* A file has changed, and that was no help. */
};

struct batch {
    struct needs needs;
    struct catalog *catalog;
    struct worker *worker;     /* The main thread's. */
    struct arena arena;        /* For anything that need last only as long as the batch. */
    uint64_t earlier_requests; /* In all the batches before. */
    bool is_last;

    struct arena request_memory;
    VECTOR(struct request) requests;
    size_t ready_requests; /* There is room for so many, and it has its pages if they are many. */
    struct stacks stacks;

    /* While it fills. */
    size_t limit; /* With so many requests, it is time to see whether it is full. */
    bool is_long;
    const bool *is_crowded; /* Whether it has loaded as many modules as it may. */
    VECTOR(struct group) groups;
    struct table groups_by_module;
    const struct module *last_module;
    uint32_t last_group;
    struct offer head_start; /* For an idle thread, while input is still being read. */

    /* Once it is resolved: one for each distinct address, after one that stands for no answer. */
    size_t slot_count;
    const uint64_t *addresses;
    struct location *locations;
    struct symbol **symbols;
    struct extra *extras; /* Null unless anything but code is asked for. */
};

void batch_init(struct batch *batch, struct needs needs, struct catalog *catalog);

/* Empties it for the next. Nothing of its modules may be used afterwards. */
void batch_clear(struct batch *batch);

/* Waits for any thread that has started on a module early. */
void batch_end_head_start(struct batch *batch);

void batch_make_room(struct batch *batch);
void batch_enlist(struct batch *batch, struct module *module);

/* Adds a request for the code at a PLACEMENT. The result lasts until the next is added. */
static inline struct request *batch_add(struct batch *batch, struct placement placement,
                                        struct text input)
{
    const bool has_group = placement.ref && ref_holds(placement.ref, placement.address);
    if (has_group && placement.ref->module != batch->last_module)
        batch_enlist(batch, placement.ref->module);
    if (batch->requests.count == batch->ready_requests)
        batch_make_room(batch);
    struct request *request = &batch->requests.items[batch->requests.count++];
    *request = (struct request){placement.ref, placement.address, placement.shown, input,
                                .slot = has_group ? batch->last_group : 0};
    return request;
}

/* Adds one for INPUT that was not understood. It may still have named a module. */
static inline void batch_add_bad(struct batch *batch, const struct module_ref *ref,
                                 struct text input)
{
    struct request *request = batch_add(batch, (struct placement){}, input);
    request->ref = ref;
    request->is_bad = true;
}

static inline void batch_set_question(struct batch *batch, struct request *request,
                                      enum question question)
{
    request->question = question;
    if (question == ASK_LOCALS && request->slot)
        batch->groups.items[request->slot - 1].asks_locals = true;
    if (question == ASK_DATA && request->slot)
        batch->groups.items[request->slot - 1].asks_data = true;
}

/* Gives SITE, which must last as long as the batch, its number; and unless its PLACEMENT is null,
 * a request. */
static inline void batch_add_site(struct batch *batch, struct site *site,
                                  const struct placement *placement)
{
    site->request = placement ? (uint32_t)batch->requests.count : NO_REQUEST;
    if (placement)
        batch_add(batch, *placement, site->address);
    site->number = (uint32_t)batch->stacks.sites.count;
    VECTOR_PUSH(&batch->stacks.memory, &batch->stacks.sites, site);
}

/* Starts a stack, which the frames from here on are in. */
static inline void batch_add_stack(struct batch *batch, const struct stack_origin *origin,
                                   uint64_t weight)
{
    const struct stack stack = {(uint32_t)batch->stacks.frames.count, weight,
                                arena_copy(&batch->arena, origin, sizeof *origin)};
    VECTOR_PUSH(&batch->stacks.memory, &batch->stacks.all, stack);
}

static inline void batch_add_frame(struct batch *batch, const struct site *site,
                                   enum frame_role role)
{
    VECTOR_PUSH(&batch->stacks.memory, &batch->stacks.frames, (struct stack_frame){site, role});
}

/* Adds a line, which has the frames that were added since the one before. */
static inline void batch_add_line(struct batch *batch, struct text raw, size_t text_size)
{
    struct stacks *stacks = &batch->stacks;
    VECTOR_PUSH(&stacks->memory, &stacks->lines,
                (struct stack_line){raw, (uint32_t)text_size, (uint32_t)stacks->frames.count});
}

/* Settles how long a long batch may get, and lets another thread start on its largest module. */
void batch_settle_limit(struct batch *batch);

/* Returns whether the batch may take more. */
static inline bool batch_go_on(struct batch *batch)
{
    const size_t max_lines = 250000; /* A line takes memory however short it is. */
    if (batch->requests.count >= batch->limit && !batch->is_long)
        batch_settle_limit(batch);
    return batch->requests.count < batch->limit && batch->stacks.lines.count < max_lines &&
           !*batch->is_crowded;
}
