/* Linked into addrsweep with --wrap, this times the work that no number of cores would shorten.
 * At exit it prints three figures on stderr, in seconds of processor time:
 *
 *   - All that is serial: what is in no loop of eight or more parts, the plan's turns, and writing.
 *   - The lead's share of the stream that takes it longest.
 *   - For each tour, the longest that one unit kept one thread to itself.
 *
 * It goes by the threads' own clocks, so they may be more than the cores. */
#include "base/console.h"
#include "dwarf/locate.h"
#include "dwarf/tour.h"
#include "elf/relay.h"
#include "input/lookahead.h"

#include <stdio.h>
#include <sys/param.h>
#include <time.h>

enum account { SHARED, SERIAL, LEAD, UNIT, ACCOUNT_COUNT };
enum { MANY_PARTS = 8, READINGS = 1000 };

static thread_local enum account current;
static thread_local double since, spent[ACCOUNT_COUNT];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int64_t serial; /* In nanoseconds. */
static double longest_lead, longest_unit, longest_units;
static struct {
    const struct relay *relay;
    double seconds;
} leads[2 * SECTION_COUNT];

static double reading_cost; /* Of the clock, which is a system call. */

static double thread_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Returns the account that was being charged. */
static enum account charge(enum account next)
{
    const double now = thread_seconds(), seconds = now - since - reading_cost;
    const enum account last = current;
    spent[last] += seconds;
    if (last == SERIAL)
        serial += (int64_t)(seconds * 1e9);
    since = now;
    current = next;
    return last;
}

static void charge_again(const enum account *account)
{
    charge(*account);
}

#define CHARGE_SCOPE(inner)                                                                        \
    const enum account outer [[gnu::cleanup(charge_again), maybe_unused]] = charge(inner)

[[gnu::constructor]] static void begin(void)
{
    const double start = thread_seconds();
    for (int i = 0; i < READINGS; i++)
        since = thread_seconds();
    reading_cost = (since - start) / READINGS;
    serial = (int64_t)(start * 1e9);
    current = SERIAL;
}

[[gnu::destructor]] static void report(void)
{
    charge(SHARED);
    fprintf(stderr, "%f %f %f\n", (double)serial / 1e9, longest_lead, longest_units);
}

// NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage): for the linker.
#define WRAP(function) typeof(function) __real_##function, __wrap_##function
WRAP(pool_share);
WRAP(pool_for);
WRAP(pool_for_parts);
WRAP(pool_clear);
WRAP(pool_populate);
WRAP(lookahead_advance);
WRAP(plan_start);
WRAP(plan_next);
WRAP(console_print);
WRAP(relay_lead);
WRAP(sections_read);
WRAP(locate_in_unit);
WRAP(tour_run);

void __wrap_pool_share(struct worker *worker, size_t helpers,
                       void (*work)(void *context, struct worker *worker), void *context)
{
    CHARGE_SCOPE(SHARED);
    __real_pool_share(worker, helpers, work, context);
}

struct few {
    void (*work)(void *context, size_t index, struct worker *worker);
    void *context;
    enum account account;
};

static void run_one_of_few(void *context, size_t index, struct worker *worker)
{
    const struct few *few = context;
    CHARGE_SCOPE(few->account);
    few->work(few->context, index, worker);
}

void __wrap_pool_for(struct worker *worker, size_t count,
                     void (*work)(void *context, size_t index, struct worker *worker),
                     void *context)
{
    CHARGE_SCOPE(SHARED);
    if (count < MANY_PARTS)
        __real_pool_for(worker, count, run_one_of_few, &(struct few){work, context, outer});
    else
        __real_pool_for(worker, count, work, context);
}

struct parts {
    void (*work)(void *context, size_t first, size_t end, struct worker *worker);
    void *context;
    size_t count, size;
};

static void run_part(void *context, size_t index, struct worker *worker)
{
    const struct parts *parts = context;
    parts->work(parts->context, index * parts->size, MIN((index + 1) * parts->size, parts->count),
                worker);
}

void __wrap_pool_for_parts(struct worker *worker, size_t count, size_t part_size,
                           void (*work)(void *context, size_t first, size_t end,
                                        struct worker *worker),
                           void *context)
{
    __wrap_pool_for(worker, howmany(count, part_size), run_part,
                    &(struct parts){work, context, count, part_size});
}

void __wrap_pool_clear(struct worker *worker, void *block, size_t size)
{
    CHARGE_SCOPE(SHARED);
    __real_pool_clear(worker, block, size);
}

void __wrap_pool_populate(struct worker *worker, void *block, size_t size)
{
    CHARGE_SCOPE(SHARED);
    __real_pool_populate(worker, block, size);
}

bool __wrap_lookahead_advance(struct lookahead *lookahead, struct text unread)
{
    if (lookahead->chunk_count == 0)
        return __real_lookahead_advance(lookahead, unread);
    CHARGE_SCOPE(SHARED);
    return __real_lookahead_advance(lookahead, unread);
}

void __wrap_plan_start(struct plan *plan, struct worker *worker)
{
    CHARGE_SCOPE(SERIAL);
    __real_plan_start(plan, worker);
}

struct unit *__wrap_plan_next(struct plan *plan, span_vector *spans, struct worker *worker)
{
    CHARGE_SCOPE(SERIAL);
    return __real_plan_next(plan, spans, worker);
}

void __wrap_console_print(struct text text)
{
    CHARGE_SCOPE(SERIAL);
    __real_console_print(text);
}

ssize_t __wrap_relay_lead(struct relay *relay, uint8_t *output)
{
    const double before = spent[LEAD];
    const enum account outer = charge(LEAD);
    const ssize_t size = __real_relay_lead(relay, output);
    charge(outer);
    LOCK_SCOPE(&lock);
    size_t at = 0;
    while (at + 1 < countof(leads) && leads[at].relay && leads[at].relay != relay)
        at++;
    leads[at].relay = relay;
    leads[at].seconds += spent[LEAD] - before;
    longest_lead = MAX(longest_lead, leads[at].seconds);
    return size;
}

/* A thread that waits for bytes does what any other could. */
struct cursor __wrap_sections_read(struct sections *sections, enum section_id id, uint64_t offset,
                                   uint64_t size)
{
    if (!sections_would_wait(sections, id, offset, size))
        return __real_sections_read(sections, id, offset, size);
    CHARGE_SCOPE(SHARED);
    return __real_sections_read(sections, id, offset, size);
}

void __wrap_locate_in_unit(struct unit *unit, const struct pair *waiting, size_t count,
                           struct location *locations, const struct job *job)
{
    const double before = spent[UNIT];
    const enum account outer = charge(UNIT);
    __real_locate_in_unit(unit, waiting, count, locations, job);
    charge(outer);
    LOCK_SCOPE(&lock);
    longest_unit = MAX(longest_unit, spent[UNIT] - before);
}

size_t __wrap_tour_run(const struct tour *tour)
{
    const size_t swept = __real_tour_run(tour);
    LOCK_SCOPE(&lock);
    longest_units += longest_unit;
    longest_unit = 0;
    return swept;
}
// NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage)
