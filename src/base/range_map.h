/* A map from address to value, made of half-open ranges that may overlap.
 * Of the ranges that hold an address, the first one answers.
 *
 * Units, functions, inlined calls and line sequences are all found this way.
 * Most maps are asked once or twice, so a map starts as the plain list, and
 * becomes a flat sorted table once it has been asked enough to pay for that. */
#pragma once

#include "base/sort.h"

constexpr uint64_t RANGE_NONE = UINT64_MAX;

struct range {
    uint64_t start, end, value;
};

typedef VECTOR(struct range) range_vector;

struct range_map {
    const struct range *list; /* Null once flat. */
    const struct pair *flat;  /* Each value holds from its key up to the next key. */
    size_t count;
    size_t lookups;
};

/* A map that borrows RANGES until it is flat. */
static inline struct range_map range_map_of(const struct range *ranges, size_t count)
{
    return (struct range_map){.list = ranges, .count = count};
}

/* Builds the flat table in HOME, which must not be SCRATCH. Nothing changes a map that is flat. */
void range_map_flatten(struct range_map *map, struct arena *home, struct arena *scratch);

/* Announces LOOKUPS more calls of range_map_find, and flattens if it is time. */
void range_map_expect(struct range_map *map, size_t lookups, struct arena *home,
                      struct arena *scratch);

/* The value at ADDRESS, or RANGE_NONE. Lowers *UNTIL to an address up to which
 * that answer holds, so that a sorted run of addresses needs one search. */
uint64_t range_map_find(const struct range_map *map, uint64_t address, uint64_t *until);
