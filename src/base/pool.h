/* Threads, and the temporary memory that each one has.
 *
 * The caller always takes part in the work that it shares out, so calls may
 * nest, and everything finishes even if no thread can be started. A thread is
 * started only for a vacancy that no idle one can fill. */
#pragma once

#include "base/arena.h"
#include "base/lock.h"

#include <sys/types.h>

struct worker {
    struct pool *pool;
    uint32_t number;      /* Below pool_size. */
    struct arena task;    /* Cleared when the unit in hand is done. */
    struct arena scratch; /* Used only under ARENA_SCOPE. */
    struct offer *offer;  /* The innermost that it is working on, or null. */
};

/* Makes a pool of at most THREADS threads, started when first needed, and returns
 * the calling thread's worker. Zero means one for each processor we may use. */
struct worker *pool_create(uint32_t threads);
void pool_destroy(struct pool *pool);
uint32_t pool_size(const struct pool *pool);

/* Work for up to `vacancies` threads. */
struct offer {
    void (*work)(void *context, struct worker *worker);
    void *context;
    size_t vacancies;
    size_t helping; /* This and the rest are the pool's. */
    struct offer *parent, *next;
};

/* Lets threads that are or become idle take OFFER up. Perhaps none will. */
void pool_offer(struct worker *worker, struct offer *offer);

/* Ends the offer, and waits for those who took it up, helping with whatever they share out. */
void pool_withdraw(struct worker *worker, struct offer *offer);

/* Makes a vacancy in what WORKER is working on, unless it has one: for work whose amount only
 * shows as it is done. */
void pool_ask_for_help(struct worker *worker);

/* Like fork, once all the work on offer is done. The child's pool has no other threads. Fails if
 * WORKER is itself in the middle of shared work. */
pid_t pool_fork(struct worker *worker);

/* Runs WORK on this thread and, for as long as that lasts, on up to HELPERS
 * threads that are or become idle. Returns when all of them have returned. */
void pool_share(struct worker *worker, size_t helpers,
                void (*work)(void *context, struct worker *worker), void *context);

/* Runs WORK once for each index below COUNT. They start in order. */
void pool_for(struct worker *worker, size_t count,
              void (*work)(void *context, size_t index, struct worker *worker), void *context);

/* The same for parts of COUNT things, each of PART_SIZE but the last. */
void pool_for_parts(struct worker *worker, size_t count, size_t part_size,
                    void (*work)(void *context, size_t first, size_t end, struct worker *worker),
                    void *context);

/* Zeroes a block. If it is large, that is mostly page faults, which are shared out. */
void pool_clear(struct worker *worker, void *block, size_t size);

/* Shares out the page faults of a block that one thread is about to fill. */
void pool_populate(struct worker *worker, void *block, size_t size);
