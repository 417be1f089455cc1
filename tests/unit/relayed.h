/* One stream inflated in two ways, for the property test and the fuzzer to compare. Each fills
 * OUTPUT, and returns whether the stream is sound. */
#pragma once

#include "elf/relay.h"
#include "random.h"

#include <stdlib.h>

static inline bool inflate_plainly(const struct packed *packed, uint8_t *output)
{
    struct inflater *inflater = inflater_create(packed);
    const bool is_sound =
        inflater_read(inflater, output, packed->inflated_size) == (ssize_t)packed->inflated_size &&
        inflater_finish(inflater);
    inflater_destroy(inflater);
    return is_sound;
}

struct team {
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    struct relay *relay;
    bool is_done;
};

static inline void *keep_scouting(void *argument)
{
    struct team *team = argument;
    LOCK_SCOPE(&team->lock);
    while (!team->is_done)
        if (!relay_scout(team->relay))
            pthread_cond_wait(&team->advanced, &team->lock);
    return nullptr;
}

enum { MAX_TEST_THREADS = 4 };

/* SEED picks the sizes, and how much this thread scouts between two pieces that it leads. So many
 * other THREADS do nothing but scout. */
static inline bool inflate_by_relay(const struct packed *packed, uint8_t *output, uint64_t seed,
                                    size_t threads, uint64_t *adopted)
{
    const size_t piece = INFLATER_WINDOW + random_below(&seed, 2) * random_below(&seed, 50000);
    const size_t leg = piece * (2 + random_below(&seed, 16));
    const uint64_t haste = 2 + random_below(&seed, 12);
    struct team team = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, nullptr, false};
    team.relay = relay_create(
        packed, (struct relay_sizes){piece, leg, leg * (1 + random_below(&seed, 8))}, &team.lock);
    pthread_t scouts[MAX_TEST_THREADS];
    for (size_t i = 0; i < threads; i++)
        if (pthread_create(&scouts[i], nullptr, keep_scouting, &team) != 0)
            abort();

    pthread_mutex_lock(&team.lock);
    ssize_t size = 0;
    for (uint64_t written = 0; size >= 0 && written < packed->inflated_size;
         written += (size_t)size) {
        for (uint64_t turns = random_below(&seed, haste); turns > 0; turns--)
            relay_scout(team.relay);
        size = relay_lead(team.relay, output + written);
        pthread_cond_broadcast(&team.advanced);
    }
    *adopted = relay_adopted(team.relay);
    team.is_done = true;
    relay_destroy(team.relay);
    pthread_cond_broadcast(&team.advanced);
    pthread_mutex_unlock(&team.lock);
    for (size_t i = 0; i < threads; i++)
        pthread_join(scouts[i], nullptr);
    return size >= 0;
}
