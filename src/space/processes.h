/* The processes that the input describes, through mmap, fork and exec. The longest unheard of are
 * forgotten. Only for the main thread. */
#pragma once

#include "base/cache.h"
#include "space/mappings.h"

struct processes {
    struct cache tasks;     /* Each thread's process. */
    struct cache histories; /* For each name, what has been mapped under it lately. */
    size_t mapping_count;
};

/* It must not move. */
void processes_init(struct processes *processes);

void processes_map(struct processes *processes, const struct raw_mapping *raw);

/* THREAD has begun: in the process of PARENT if that is PROCESS too, else in a copy of it. */
void processes_fork(struct processes *processes, int64_t process, int64_t thread, int64_t parent);

/* PROCESS has lost its mappings. */
void processes_exec(struct processes *processes, int64_t process);

/* The mapping that holds ADDRESS in the process of TASK, or null. What these two return lasts
 * until the next call of any function here. */
const struct mapping *processes_mapping_at(struct processes *processes, int64_t task,
                                           uint64_t address);

/* The load of a frame in TASK that names its module. Its range is empty unless it is known to hold
 * ADDRESS, which need not be a run-time one. */
struct mapping processes_load_for(struct processes *processes, int64_t task,
                                  const struct module_claim *claim, uint64_t address);
