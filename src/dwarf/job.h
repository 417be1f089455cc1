/* What the code that answers for one unit has to work with. One thread runs a job. */
#pragma once

#include "base/pool.h"
#include "dwarf/code.h"
#include "dwarf/frame.h"

struct job {
    struct worker *worker;
    const struct code *code;
    struct name_pool *names;
    enum detail detail;

    /* Where what is learnt about the unit goes: the worker's lasting arena, or its
     * task arena if no batch can follow. Answers always go to the lasting one. */
    struct arena *memory;
};

/* Looks in a map that belongs to the job's unit. */
static inline uint64_t job_find(const struct job *job, struct range_map *map, uint64_t address,
                                uint64_t *until)
{
    range_map_expect(map, 1, job->memory, &job->worker->scratch);
    return range_map_find(map, address, until);
}
