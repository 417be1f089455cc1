#include "elf/relay.h"

#include "base/memory.h"
#include "elf/restart.h"

#include <sys/param.h>
#include <sys/queue.h>

enum {
    PIECE_SIZE = 256 * KIB,
    LEG_SIZE = 2 * MIB,
    MIN_BUDGET = 4 * MIB,
    MAX_BUDGET = 128 * MIB,
    /* A leg is so many times as long as the lead takes to check one, within limits. */
    LEG_PER_CHECK = 16,
    MAX_LEG_FACTOR = 8,
    /* The lead's own share then leaves nothing for more of them to gain. */
    MAX_SCOUTS = 10,
    /* When so many more legs have been in vain than not, no more are tried. */
    MAX_FAILURES = 3,
    MAX_FALSE_STARTS = 1024,
};

struct piece {
    STAILQ_ENTRY(piece) link;
    size_t size;
    uint32_t checksum;
    struct checkpoint *checkpoint; /* After it; may be null. */
    uint8_t bytes[];
};

STAILQ_HEAD(pieces, piece);

struct leg {
    STAILQ_ENTRY(leg) link;
    size_t from, until; /* In the input. */
    uint64_t start;     /* In bits, once a scout has found one; else NO_RESTART. */
    struct inflater *inflater;
    struct pieces pieces;
    bool is_busy, is_over;
};

struct relay {
    struct packed packed;
    struct relay_sizes sizes;
    pthread_mutex_t *lock;
    pthread_cond_t rested; /* A leg is no longer busy. */

    struct inflater *lead;
    enum { APPROACHING, CHECKING, ADOPTING } stage; /* Of the lead, on the first leg. */
    size_t consumed;
    uint64_t written;
    bool expects_saves;
    struct checkpoint *checkpoint; /* That of the last piece that it has used; may be null. */

    STAILQ_HEAD(, leg) legs;
    struct pieces spares;
    uint64_t allocated;

    /* How well it has gone. */
    uint32_t successes, failures;
    uint64_t checked, adopted;
};

struct relay_sizes relay_sizes_for(const struct packed *packed)
{
    return (struct relay_sizes){PIECE_SIZE, LEG_SIZE,
                                MIN(MAX(packed->inflated_size / 6, MIN_BUDGET), MAX_BUDGET)};
}

uint32_t relay_most_scouts(const struct packed *packed)
{
    const struct relay_sizes sizes = relay_sizes_for(packed);
    const uint64_t room = MIN(packed->inflated_size / 2, sizes.budget);
    return (uint32_t)MIN(room / sizes.leg, MAX_SCOUTS);
}

struct relay *relay_create(const struct packed *packed, struct relay_sizes sizes,
                           pthread_mutex_t *lock)
{
    struct relay *relay = MEMORY_NEW(struct relay, *packed, sizes, lock, PTHREAD_COND_INITIALIZER,
                                     .lead = inflater_create(packed));
    STAILQ_INIT(&relay->legs);
    STAILQ_INIT(&relay->spares);
    return relay;
}

static struct piece *take_first(struct pieces *pieces)
{
    struct piece *first = STAILQ_FIRST(pieces);
    if (first)
        STAILQ_REMOVE_HEAD(pieces, link);
    return first;
}

static void spare(struct relay *relay, struct piece *piece)
{
    free(relay->checkpoint);
    relay->checkpoint = piece->checkpoint;
    STAILQ_INSERT_HEAD(&relay->spares, piece, link);
}

static void stop(struct relay *relay, struct leg *leg)
{
    leg->is_over = true;
    while (leg->is_busy)
        pthread_cond_wait(&relay->rested, relay->lock);
}

static void drop_first_leg(struct relay *relay)
{
    struct leg *leg = STAILQ_FIRST(&relay->legs);
    stop(relay, leg);
    STAILQ_REMOVE_HEAD(&relay->legs, link);
    for (struct piece *piece; (piece = take_first(&leg->pieces));)
        spare(relay, piece);
    inflater_destroy(leg->inflater);
    free(leg);
    relay->stage = APPROACHING;
}

void relay_destroy(struct relay *relay)
{
    while (!STAILQ_EMPTY(&relay->legs))
        drop_first_leg(relay);
    for (struct piece *piece; (piece = take_first(&relay->spares));)
        free(piece);
    inflater_destroy(relay->lead);
    free(relay->checkpoint);
    free(relay);
}

/* The lead. Each stage returns what relay_lead does, given so much ROOM. */

static ssize_t inflate(struct relay *relay, uint8_t *output, size_t room, size_t limit)
{
    pthread_mutex_unlock(relay->lock);
    const ssize_t size = inflater_read_before(relay->lead, output, room, limit);
    pthread_mutex_lock(relay->lock);
    return size;
}

/* A leg that the lead has merely caught up with says nothing of the stream. */
static void give_up(struct relay *relay, const struct leg *leg)
{
    relay->failures += leg->is_over;
    drop_first_leg(relay);
}

static ssize_t approach(struct relay *relay, const struct leg *leg, uint8_t *output, size_t room)
{
    const uint64_t start = leg->start;
    const ssize_t size =
        inflate(relay, output, room, start == NO_RESTART ? leg->from : howmany(start, 8));
    if (size < 0 || (size_t)size == room || start != leg->start)
        return size;
    if (start != NO_RESTART && inflater_is_at(relay->lead, start))
        relay->stage = CHECKING;
    else
        give_up(relay, leg);
    return size;
}

static ssize_t check(struct relay *relay, struct leg *leg, uint8_t *output, size_t room)
{
    struct piece *piece = take_first(&leg->pieces);
    if (!piece) {
        give_up(relay, leg);
        return 0;
    }
    const ssize_t size = inflate(relay, output, MIN(piece->size, room), SIZE_MAX);
    const ssize_t last = size - INFLATER_WINDOW;
    if (last >= 0 && (size_t)size == piece->size &&
        memcmp(output + last, piece->bytes + last, INFLATER_WINDOW) == 0)
        relay->stage = ADOPTING;
    relay->checked += piece->size;
    spare(relay, piece);
    return size;
}

static ssize_t adopt(struct relay *relay, struct leg *leg, uint8_t *output, size_t room)
{
    if (STAILQ_EMPTY(&leg->pieces))
        stop(relay, leg);
    struct piece *piece = take_first(&leg->pieces);
    if (!piece) {
        relay->lead = inflater_hand_over(relay->lead, leg->inflater);
        leg->inflater = nullptr;
        relay->successes++;
        drop_first_leg(relay);
        return 0;
    }
    const size_t size = piece->size;
    pthread_mutex_unlock(relay->lock);
    memcpy(output, piece->bytes, MIN(size, room));
    pthread_mutex_lock(relay->lock);
    inflater_credit(relay->lead, piece->checksum, size);
    relay->adopted += size;
    spare(relay, piece);
    return size <= room ? (ssize_t)size : -1;
}

static ssize_t lead(struct relay *relay, uint8_t *output, size_t room)
{
    struct leg *leg = STAILQ_FIRST(&relay->legs);
    if (!leg)
        return inflate(relay, output, room, SIZE_MAX) == (ssize_t)room ? (ssize_t)room : -1;
    return relay->stage == APPROACHING ? approach(relay, leg, output, room)
           : relay->stage == CHECKING  ? check(relay, leg, output, room)
                                       : adopt(relay, leg, output, room);
}

ssize_t relay_lead(struct relay *relay, uint8_t *output)
{
    const uint64_t left = relay->packed.inflated_size - relay->written;
    const ssize_t size = lead(relay, output, MIN(left, relay->sizes.piece));
    if (size < 0)
        return -1;
    relay->written += (size_t)size;
    relay->consumed = inflater_consumed(relay->lead);
    if ((size_t)size < left)
        return size;
    while (!STAILQ_EMPTY(&relay->legs))
        if (lead(relay, &(uint8_t){}, 1) != 0)
            return -1;
    return inflater_finish(relay->lead) ? size : -1;
}

/* The scouts. */

/* Returns null if another leg would not pay. */
static struct leg *add_leg(struct relay *relay)
{
    const struct packed *packed = &relay->packed;
    if (relay->failures >= relay->successes + MAX_FAILURES ||
        relay->written == packed->inflated_size)
        return nullptr;
    size_t frontier = relay->consumed, running = 0;
    struct leg *leg = nullptr;
    STAILQ_FOREACH(leg, &relay->legs, link)
    {
        frontier = MAX(frontier, leg->until);
        running += !leg->is_over;
    }
    if (running >= MAX_SCOUTS)
        return nullptr;

    /* Until some have been checked, it is taken that each will take half of the shortest. */
    const double packing = (double)packed->size / (double)packed->inflated_size;
    const uint64_t shortest = relay->sizes.leg;
    const uint64_t check = (relay->checked + shortest / 2) / (relay->successes + 1);
    const uint64_t wanted = MIN(LEG_PER_CHECK * check, MAX_LEG_FACTOR * shortest);
    const uint64_t allowed = 2 * relay->sizes.budget / (running + 4);
    size_t length = (size_t)(packing * (double)MAX(MIN(wanted, allowed), shortest));

    /* With only one scout, the lead has time for a stretch of its own, which needs no checking. */
    const size_t left = packed->size - frontier;
    length = MIN(length, left / 2);
    const size_t from = running ? frontier : frontier + length;
    if ((double)length <= packing * (double)MAX(2 * check, shortest / 2))
        return nullptr;
    leg = MEMORY_NEW(struct leg, .from = from, .until = from + length, .start = NO_RESTART);
    STAILQ_INIT(&leg->pieces);
    STAILQ_INSERT_TAIL(&relay->legs, leg, link);
    return leg;
}

/* Returns whether there may be more to come. */
static bool fill(struct piece *piece, size_t room, const struct leg *leg)
{
    const ssize_t size = inflater_read_before(leg->inflater, piece->bytes, room, leg->until);
    piece->size = (size_t)MAX(size, 0);
    piece->checksum = inflater_take_checksum(leg->inflater);
    return piece->size == room;
}

/* Finds a start from which there is a window's worth for the first PIECE. False ones soon come to
 * a symbol that has no meaning. A marked one passes its check with that piece alone. */
static uint64_t find_start(const struct relay *relay, struct leg *leg, struct piece *piece)
{
    const struct packed *packed = &relay->packed;
    const uint64_t from = 8 * (uint64_t)leg->from, middle = 4 * ((uint64_t)leg->from + leg->until);
    uint64_t start = restart_find_marked(packed, from, middle), tried = from;
    for (uint32_t i = 0; i < MAX_FALSE_STARTS; i++, start = NO_RESTART) {
        if (start == NO_RESTART)
            start = tried = restart_find_block(packed, tried + 1, middle);
        if (start == NO_RESTART)
            break;
        inflater_destroy(leg->inflater);
        leg->inflater = inflater_create_at(packed, start);
        if (fill(piece, INFLATER_WINDOW, leg))
            return start;
    }
    return NO_RESTART;
}

bool relay_scout(struct relay *relay)
{
    if (STAILQ_EMPTY(&relay->spares) && relay->allocated >= relay->sizes.budget)
        return false;
    struct leg *leg = STAILQ_FIRST(&relay->legs);
    while (leg && (leg->is_busy || leg->is_over))
        leg = STAILQ_NEXT(leg, link);
    if (!leg && !(leg = add_leg(relay)))
        return false;
    struct piece *piece = take_first(&relay->spares);
    if (!piece) {
        piece = memory_allocate(sizeof *piece + relay->sizes.piece);
        relay->allocated += relay->sizes.piece;
    }

    leg->is_busy = true;
    uint64_t start = leg->start;
    const bool saves = relay->expects_saves;
    pthread_mutex_unlock(relay->lock);
    const bool has_more = start == NO_RESTART
                              ? (start = find_start(relay, leg, piece)) != NO_RESTART
                              : fill(piece, relay->sizes.piece, leg);
    piece->checkpoint =
        saves && start != NO_RESTART && piece->size ? inflater_save(leg->inflater) : nullptr;
    pthread_mutex_lock(relay->lock);
    STAILQ_INSERT_TAIL(start == NO_RESTART ? &relay->spares : &leg->pieces, piece, link);
    leg->start = start;
    leg->is_over |= !has_more;
    leg->is_busy = false;
    pthread_cond_broadcast(&relay->rested);
    return true;
}

void relay_expect_saves(struct relay *relay, bool expects)
{
    relay->expects_saves = expects;
}

struct checkpoint *relay_save(struct relay *relay)
{
    if (relay->stage != ADOPTING)
        return inflater_save(relay->lead);
    struct checkpoint *checkpoint = relay->checkpoint;
    relay->checkpoint = nullptr;
    return checkpoint;
}

size_t relay_consumed(const struct relay *relay)
{
    return relay->consumed;
}

uint64_t relay_adopted(const struct relay *relay)
{
    return relay->adopted;
}
