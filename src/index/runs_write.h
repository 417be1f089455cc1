/* Making one block of runs.
 *
 * A run is a stretch of addresses with one answer. A block stands by itself: it describes each
 * frame where a run is first in it. A place is stored in terms of its frame: whether the file has
 * changed, and how far the line has moved, starting from where the function is declared. */
#pragma once

#include "frame/source.h"
#include "index/dictionary.h"

/* It holds up to the next one's address. */
struct answered_run {
    uint64_t address;
    const struct location *location;
    uint64_t symbol; /* Its row in the table of symbols plus one, or zero. */
};

/* A block whose functions and files have no numbers yet. */
struct run_block {
    uint64_t key;
    size_t run_count, frame_count;
    VECTOR(struct entry *) functions, files;
    struct text runs;
};

/* Of COUNT RUNS, makes a block in HOME from as many as should go in one. */
struct run_block run_block_make(const struct answered_run *runs, size_t count,
                                struct glossary *glossary, struct arena *home);

/* Once they have. */
struct draft_block run_block_finish(const struct run_block *block, struct arena *home,
                                    struct arena *scratch);
