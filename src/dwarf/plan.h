/* Which unit answers for which address, handed out unit by unit in file order.
 *
 * .debug_aranges is the cheap way to know, but it may be absent, leave units
 * out, or leave out parts of a unit. A unit that has a set there is called listed. An address
 * belongs to
 *  - the first unit that lists it there, or an unlisted unit before that one whose
 *    root covers it: the first to claim some code holds the copy that was kept;
 *  - failing that, the first unit whose root covers it, or whose lines do if its root is silent.
 *
 * Roots are read in one scan, which is part of handing out the units: thus one
 * pass through a compressed .debug_info is enough, and can give its pages back.
 * If another query may follow, the scan leaves flat tables for it. */
#pragma once

#include "dwarf/ranges.h"

enum root_scan { SCAN_NONE, SCAN_UNLISTED, SCAN_ALL };

/* What outlasts a query. */
struct unit_map {
    struct unit_file *file;
    struct code code;  /* Without address 0, */
    struct range zero; /* whose owner counts as listed: see zero.h. */
    bool has_aranges;
    enum root_scan scanned;
    bool has_lost_units;                       /* Some root could not be read. */
    struct range_map aranges, unlisted, roots; /* To the offsets of units. */
};

/* One thread at a time may use a plan, so it does as little as it can for each address. */
struct plan {
    struct unit_map *map;
    const uint64_t *addresses; /* In order, and distinct. */
    size_t count;
    bool is_consuming;
    bool is_whole; /* It is for every address: see plan_init_whole. */

    uint64_t *owners;   /* For each address, the offset of its unit, or RANGE_NONE. */
    struct pair *spans; /* An owner, and the indexes of a span of its addresses. */
    size_t span_count, next_span;
    size_t unassigned; /* How many addresses are in no span that has been handed out. */

    enum root_scan scan;
    uint64_t position; /* No unit before this offset is still to be handed out. */
    struct arena scan_memory;
    range_vector unlisted, roots;
    struct table offered; /* By start, the end of what a whole plan has handed out unlisted. */
};

/* Each is a start and an end. */
typedef VECTOR(struct pair) span_vector;

/* Only takes memory, from ARENA. */
void plan_init(struct plan *plan, struct unit_map *map, const uint64_t *addresses, size_t count,
               bool is_consuming, struct arena *arena);

/* A plan that hands out every unit. The spans of one are the ranges of addresses that it may turn
 * out to own. */
void plan_init_whole(struct plan *plan, struct unit_map *map);

/* Looks the addresses up in what is known, reading .debug_aranges if need be. */
void plan_start(struct plan *plan, struct worker *worker);

/* The offset of the next unit; UINT64_MAX if there is none to come. */
uint64_t plan_position(const struct plan *plan);

/* Moves on by one unit, and returns it, or null after the last. Adds its SPANS, perhaps none, in
 * the task arena. They are of indexes of addresses, and do not overlap. */
struct unit *plan_next(struct plan *plan, span_vector *spans, struct worker *worker);

/* Whether any later unit can have spans. */
static inline bool plan_has_more(const struct plan *plan)
{
    return plan->is_whole || plan->unassigned > 0;
}

/* Lists the addresses that are waiting in UNIT, each with its index, and returns how many. WAITING
 * has room for all of its SPANS. Any thread may call this, at any time. */
size_t plan_list_waiting(const struct plan *plan, const struct unit *unit, const span_vector *spans,
                         struct pair *waiting);

/* Once plan_next has returned null. */
void plan_end(struct plan *plan, struct worker *worker);

/* Whether the address at INDEX went to no unit, but might have were the file sound. */
bool plan_has_lost(const struct plan *plan, size_t index, struct worker *worker);

/* The offset of the unit that owns ADDRESS as far as the map has been scanned, or RANGE_NONE.
 * Lowers *UNTIL as range_map_find does. */
uint64_t unit_map_owner(const struct unit_map *map, uint64_t address, uint64_t *until,
                        bool *is_listed);
