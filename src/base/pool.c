#include "base/pool.h"

#include "base/processors.h"

#include <stdatomic.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* The demangler keeps its tree on the stack: see frame/demangle.c. */
    STACK_SIZE = 8 * MIB,
    /* A new thread starts as many in its turn, so that the first is soon back at its work. */
    THREADS_AT_ONCE = 2,
    POPULATED_AT_ONCE = 128 * KIB,
};

struct thread {
    alignas(2 * CACHE_LINE) struct worker worker; /* No two workers share a cache line. */
    pthread_t id;
    bool exists;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t offered; /* For idle threads. */
    pthread_cond_t changed; /* For those who are withdrawing an offer. */
    struct offer *offers;
    uint32_t size, started, idle;
    bool closing;
    struct thread threads[];
};

static bool is_within(const struct offer *offer, const struct offer *outer)
{
    while (offer && offer != outer)
        offer = offer->parent;
    return offer == outer;
}

/* Works on an offer that is nested in OUTER, or on any if that is null. Returns false if none has a
 * vacancy. The lock is held on entry and exit, here and in `recruit`. */
static bool fill_vacancy(struct worker *worker, const struct offer *outer)
{
    struct pool *pool = worker->pool;
    /* The oldest, since an offer that is nested in another is the smaller job. */
    struct offer *oldest = nullptr;
    for (struct offer *offer = pool->offers; offer; offer = offer->next)
        oldest = offer->vacancies && is_within(offer, outer) ? offer : oldest;
    if (!oldest)
        return false;
    struct offer *const before = worker->offer;
    worker->offer = oldest;
    oldest->vacancies--;
    oldest->helping++;
    pool->idle -= !outer;
    pthread_mutex_unlock(&pool->lock);
    oldest->work(oldest->context, worker);
    pthread_mutex_lock(&pool->lock);
    pool->idle += !outer;
    worker->offer = before;
    if (--oldest->helping == 0)
        pthread_cond_broadcast(&pool->changed);
    return true;
}

static size_t count_vacancies(const struct pool *pool)
{
    size_t count = 0;
    for (const struct offer *offer = pool->offers; offer; offer = offer->next)
        count += offer->vacancies;
    return count;
}

static void *help(void *argument);

/* Starts threads for vacancies that the idle ones are too few for. */
static void recruit(struct pool *pool)
{
    for (uint32_t i = 0;
         i < THREADS_AT_ONCE && pool->started < pool->size && pool->idle < count_vacancies(pool);
         i++) {
        struct thread *thread = &pool->threads[pool->started];
        thread->worker = (struct worker){pool, .number = pool->started++};
        pool->idle++;
        pthread_mutex_unlock(&pool->lock);
        const bool exists = processors_start_thread(&thread->id, STACK_SIZE, help, &thread->worker);
        pthread_mutex_lock(&pool->lock);
        thread->exists = exists;
        pool->idle -= !exists;
        pthread_cond_broadcast(&pool->changed);
    }
}

static void *help(void *argument)
{
    struct worker *worker = argument;
    struct pool *pool = worker->pool;
    LOCK_SCOPE(&pool->lock);
    recruit(pool);
    while (!pool->closing)
        if (!fill_vacancy(worker, nullptr))
            pthread_cond_wait(&pool->offered, &pool->lock);
    return nullptr;
}

struct worker *pool_create(uint32_t threads)
{
    threads = threads ?: processors_count();
    /* Under `ulimit -v`, stacks must not crowd out the work. */
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0)
        threads = (uint32_t)MIN(threads, space.rlim_cur / (8ULL * STACK_SIZE) + 1);
    const size_t size = sizeof(struct pool) + threads * sizeof(struct thread);
    struct pool *pool = aligned_alloc(alignof(struct pool), size);
    if (!pool)
        xmalloc_failed(size);
    memset(pool, 0, size);
    *pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .offered = PTHREAD_COND_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER,
                          .size = threads,
                          .started = 1};
    pool->threads[0].worker.pool = pool;
    return &pool->threads[0].worker;
}

void pool_destroy(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->offered);
    pthread_mutex_unlock(&pool->lock);
    /* In order, since a thread is started by one before it. */
    for (uint32_t i = 0; i < pool->size; i++) {
        if (pool->threads[i].exists)
            pthread_join(pool->threads[i].id, nullptr);
        arena_destroy(&pool->threads[i].worker.task);
        arena_destroy(&pool->threads[i].worker.scratch);
    }
    free(pool);
}

uint32_t pool_size(const struct pool *pool)
{
    return pool->size;
}

static void announce(struct pool *pool, const struct offer *offer)
{
    for (size_t i = MIN(offer->vacancies, pool->idle); i > 0; i--)
        pthread_cond_signal(&pool->offered);
    if (offer->parent)
        pthread_cond_broadcast(&pool->changed);
    recruit(pool);
}

void pool_offer(struct worker *worker, struct offer *offer)
{
    struct pool *pool = worker->pool;
    LOCK_SCOPE(&pool->lock);
    offer->parent = worker->offer;
    offer->next = pool->offers;
    pool->offers = offer;
    announce(pool, offer);
}

void pool_withdraw(struct worker *worker, struct offer *offer)
{
    struct pool *pool = worker->pool;
    LOCK_SCOPE(&pool->lock);
    struct offer **link = &pool->offers;
    while (*link != offer)
        link = &(*link)->next;
    *link = offer->next;
    while (offer->helping)
        if (!fill_vacancy(worker, offer))
            pthread_cond_wait(&pool->changed, &pool->lock);
}

void pool_ask_for_help(struct worker *worker)
{
    struct pool *pool = worker->pool;
    LOCK_SCOPE(&pool->lock);
    if (worker->offer->vacancies == 0) {
        worker->offer->vacancies = 1;
        announce(pool, worker->offer);
    }
}

static bool is_busy(const struct pool *pool)
{
    for (const struct offer *offer = pool->offers; offer; offer = offer->next)
        if (offer->helping || (offer->vacancies && pool->idle))
            return true;
    return false;
}

pid_t pool_fork(struct worker *worker)
{
    struct pool *pool = worker->pool;
    if (worker->offer)
        return -1;
    LOCK_SCOPE(&pool->lock);
    while (is_busy(pool))
        pthread_cond_wait(&pool->changed, &pool->lock);
    const pid_t child = fork();
    if (child == 0) {
        pool->started = pool->size;
        pool->idle = 0;
    }
    return child;
}

void pool_share(struct worker *worker, size_t helpers,
                void (*work)(void *context, struct worker *worker), void *context)
{
    struct offer offer = {work, context, .vacancies = helpers};
    pool_offer(worker, &offer);
    worker->offer = &offer;
    work(context, worker);
    worker->offer = offer.parent;
    pool_withdraw(worker, &offer);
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
    if (count > 1)
        pool_share(worker, count - 1, run_loop, &loop);
    else
        run_loop(&loop, worker);
}

struct parts {
    void (*work)(void *context, size_t first, size_t end, struct worker *worker);
    void *context;
    size_t count, part_size;
};

static void run_part(void *context, size_t index, struct worker *worker)
{
    const struct parts *parts = context;
    const size_t first = index * parts->part_size;
    parts->work(parts->context, first, MIN(first + parts->part_size, parts->count), worker);
}

void pool_for_parts(struct worker *worker, size_t count, size_t part_size,
                    void (*work)(void *context, size_t first, size_t end, struct worker *worker),
                    void *context)
{
    pool_for(worker, howmany(count, part_size), run_part,
             &(struct parts){work, context, count, part_size});
}

static void clear_part(void *block, size_t first, size_t end, struct worker *)
{
    memset((char *)block + first, 0, end - first);
}

void pool_clear(struct worker *worker, void *block, size_t size)
{
    pool_for_parts(worker, size, MIB, clear_part, block);
}

static void populate_part(void *block, size_t first, size_t end, struct worker *)
{
    memory_populate((char *)block + first, end - first);
}

void pool_populate(struct worker *worker, void *block, size_t size)
{
    /* From the start of a page, so that none lies between two parts. */
    const size_t head = MIN(-(uintptr_t)block % (size_t)getpagesize(), size);
    pool_for_parts(worker, size - head, POPULATED_AT_ONCE, populate_part, (char *)block + head);
}
