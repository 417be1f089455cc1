/* One pass through the units that a plan hands out, on all threads.
 *
 * No thread is set aside for inflating: see elf/sections_read.h. If the tour consumes the file, a
 * unit's index goes as soon as the unit is done, and so do the pages of .debug_info behind the
 * slowest thread. */
#pragma once

#include "dwarf/job.h"
#include "dwarf/plan.h"

struct tour {
    struct plan *plan;
    struct job job; /* Each thread has a copy, with its own worker and memory. */
    bool is_consuming;
    size_t most_threads;

    /* For one unit, and what the plan has WAITING in it, in order. */
    void (*visit)(void *context, struct unit *unit, const waiting_vector *waiting,
                  const struct job *job);
    void *context;
};

/* Starts the plan, and ends it. Returns how many units were new to it. */
size_t tour_run(const struct tour *tour);
