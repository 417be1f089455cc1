/* A seeded source of test data. */
#pragma once

#include <stdint.h>

/* A number below LIMIT, by SplitMix64. */
static inline uint64_t random_below(uint64_t *state, uint64_t limit)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (mixed ^ mixed >> 31) % limit;
}
