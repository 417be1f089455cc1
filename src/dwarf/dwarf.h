/* The engine: the locations of a sorted list of addresses, from one module's DWARF.
 *
 * Units are shared out among threads. A thread owns the unit that it is in, its
 * own arenas, and the locations of that unit's addresses. All else is read-only,
 * or filled in once under a lock. Nothing in this folder opens a file. */
#pragma once

#include "dwarf/code.h"
#include "dwarf/frame.h"
#include "dwarf/split.h"

struct dwarf_sources {
    struct sections *sections;
    struct sections *alternate; /* May be NULL. */
    struct split_finder split_finder;
    struct code code;
};

struct dwarf_query {
    const uint64_t *addresses; /* In order, and distinct; fewer than 2^32. */
    size_t count;
    struct location *locations; /* Receives one for each address. */
    enum detail detail;         /* The same in every query. */
    bool is_last;               /* No query will follow, so nothing need be kept. */
};

struct dwarf *dwarf_create(const struct dwarf_sources *sources, struct arena *arena);

/* Does some of what any query will need. It may run while one does.
 * Returns whether there was anything to do. */
bool dwarf_anticipate(struct dwarf *dwarf);

/* Returns how many units it swept. */
size_t dwarf_locate(struct dwarf *dwarf, const struct dwarf_query *query, struct worker *worker);

/* The size of .debug_info. */
uint64_t dwarf_size(const struct dwarf *dwarf);

const struct damage *dwarf_damage(const struct dwarf *dwarf);
