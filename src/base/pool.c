#include "base/pool.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/param.h>
#include <sys/resource.h>

/* The demangler keeps its tree on the stack: see frame/demangle.c. */
enum { STACK_SIZE = 8 * MIB };

struct thread {
    _Alignas(2 * CACHE_LINE) struct worker worker; /* No two workers share a cache line. */
    pthread_t id;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t offered, left;
    struct offer *offers;
    uint32_t size, started, idle;
    bool closing;
    cpu_set_t processors; /* Those that we may use. */
    struct thread threads[];
};

/* The oldest, since an offer that is nested in another is the smaller job. */
static struct offer *find_vacancy(const struct pool *pool)
{
    struct offer *oldest = NULL;
    for (struct offer *offer = pool->offers; offer; offer = offer->next)
        oldest = offer->vacancies ? offer : oldest;
    return oldest;
}

static void *help(void *argument)
{
    struct worker *worker = argument;
    struct pool *pool = worker->pool;
    sched_setaffinity(0, sizeof pool->processors, &pool->processors);
    LOCK_SCOPE(&pool->lock);
    while (!pool->closing) {
        struct offer *offer = find_vacancy(pool);
        if (!offer) {
            pthread_cond_wait(&pool->offered, &pool->lock);
            continue;
        }
        offer->vacancies--;
        offer->helping++;
        pool->idle--;
        pthread_mutex_unlock(&pool->lock);
        offer->work(offer->context, worker);
        pthread_mutex_lock(&pool->lock);
        pool->idle++;
        if (--offer->helping == 0)
            pthread_cond_broadcast(&pool->left);
    }
    return NULL;
}

static void start_threads(struct pool *pool, size_t wanted)
{
    if (pool->idle >= wanted || pool->started == pool->size)
        return;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    /* Left to itself, the kernel may queue a new thread behind this one for milliseconds. */
    cpu_set_t others = pool->processors;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    while (pool->idle < wanted && pool->started < pool->size) {
        struct thread *thread = &pool->threads[pool->started];
        thread->worker = (struct worker){pool, .number = pool->started};
        if (pthread_create(&thread->id, &attributes, help, &thread->worker) != 0)
            break;
        pool->started++;
        pool->idle++;
    }
    pthread_attr_destroy(&attributes);
}

struct worker *pool_create(uint32_t threads)
{
    cpu_set_t processors = {0};
    sched_getaffinity(0, sizeof processors, &processors);
    threads = threads ?: (uint32_t)MAX(CPU_COUNT(&processors), 1);
    /* Under `ulimit -v`, stacks must not crowd out the work. */
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0)
        threads = (uint32_t)MIN(threads, space.rlim_cur / (8ULL * STACK_SIZE) + 1);
    const size_t size = sizeof(struct pool) + threads * sizeof(struct thread);
    struct pool *pool = aligned_alloc(_Alignof(struct pool), size);
    if (!pool)
        xmalloc_failed(size);
    memset(pool, 0, size);
    *pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .offered = PTHREAD_COND_INITIALIZER,
                          .left = PTHREAD_COND_INITIALIZER,
                          .size = threads,
                          .started = 1,
                          .processors = processors};
    pool->threads[0].worker.pool = pool;
    return &pool->threads[0].worker;
}

void pool_destroy(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->offered);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->started; i++) {
        if (i > 0)
            pthread_join(pool->threads[i].id, NULL);
        arena_destroy(&pool->threads[i].worker.task);
        arena_destroy(&pool->threads[i].worker.scratch);
    }
    free(pool);
}

uint32_t pool_size(const struct pool *pool)
{
    return pool->size;
}

void pool_offer(struct pool *pool, struct offer *offer)
{
    pthread_mutex_lock(&pool->lock);
    offer->next = pool->offers;
    pool->offers = offer;
    start_threads(pool, offer->vacancies);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->offered);
}

void pool_withdraw(struct pool *pool, struct offer *offer)
{
    LOCK_SCOPE(&pool->lock);
    struct offer **link = &pool->offers;
    while (*link != offer)
        link = &(*link)->next;
    *link = offer->next;
    while (offer->helping)
        pthread_cond_wait(&pool->left, &pool->lock);
}

void pool_share(struct worker *worker, size_t helpers,
                void (*work)(void *context, struct worker *worker), void *context)
{
    struct offer offer = {work, context, .vacancies = helpers};
    const bool is_shared = helpers > 0 && worker->pool->size > 1;
    if (is_shared)
        pool_offer(worker->pool, &offer);
    work(context, worker);
    if (is_shared)
        pool_withdraw(worker->pool, &offer);
}

struct loop {
    void (*work)(void *context, size_t index, struct worker *worker);
    void *context;
    size_t count;
    atomic_size_t next;
};

static void run_loop(void *context, struct worker *worker)
{
    struct loop *loop = context;
    for (size_t index = loop->next++; index < loop->count; index = loop->next++)
        loop->work(loop->context, index, worker);
}

void pool_for(struct worker *worker, size_t count,
              void (*work)(void *context, size_t index, struct worker *worker), void *context)
{
    struct loop loop = {work, context, count, 0};
    pool_share(worker, MAX(count, 1) - 1, run_loop, &loop);
}
