/* What the code that answers for one unit has to work with. One thread runs a job. */
#pragma once

#include "base/shared_arena.h"
#include "dwarf/code.h"
#include "dwarf/split.h"
#include "frame/frame.h"

struct job {
    struct worker *worker;
    const struct code *code;
    struct name_pool *names;
    enum detail detail;
    struct wording wording;
    const struct split_finder *split_finder;
    uint64_t bias; /* See engine.h. */

    const struct shared_arena *module_memory;
    struct arena *answers; /* This thread's part of that. */
    struct arena *memory;  /* For the unit's index: the same, or if that is not to be kept, the
                            * worker's task arena. */
};

/* Looks in a map that belongs to the job's unit. */
static inline uint64_t job_find(const struct job *job, struct range_map *map, uint64_t address,
                                uint64_t *until)
{
    range_map_expect(map, 1, job->memory, &job->worker->scratch);
    return range_map_find(map, address, until);
}
