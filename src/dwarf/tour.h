/* One pass through the units that a plan hands out, on all threads.
 *
 * A thread that takes a unit asks for another if there are more, so there are no more threads than
 * units. No thread is set aside for inflating: see elf/sections_read.h. If the tour consumes the
 * file, a unit's index goes as soon as the unit is done, and so do the pages of .debug_info behind
 * the slowest thread. */
#pragma once

#include "dwarf/job.h"
#include "dwarf/plan.h"

struct tour {
    struct plan *plan;
    struct job job; /* Each thread has a copy, with its own worker and memory. */
    bool is_consuming;
    bool is_conversing; /* It is for few addresses, and more may follow. */

    /* For one unit, and its SPANS in the plan, in order. */
    void (*visit)(void *context, struct unit *unit, const span_vector *spans,
                  const struct job *job);
    void *context;
};

/* Starts the plan, and ends it. Returns how many units were new to it. */
size_t tour_run(const struct tour *tour);
