/* Counting answers, for --stats, --strict and the progress line. */
#pragma once

#include "module/module.h"
#include "output/printer.h"

struct tally {
    double started, last_shown;
    bool counts_misses, shows_progress;
    uint64_t addresses, distinct;
    uint64_t misses[MISS_COUNT];
    uint64_t traces, unresolved_traces;
};

struct tally tally_start(bool counts_misses);

/* Counts a batch that has been resolved and printed. */
void tally_add(struct tally *tally, const struct batch *batch);

/* Takes the progress line away, before anything is written where it may be. */
void tally_clear_progress(struct tally *tally);

void tally_print_stats(const struct tally *tally, const struct loader *loader);

/* Returns whether every address had a source line, and says so if not. */
bool tally_check_strict(const struct tally *tally);

/* Counts the stacks of the printer's batch, and names the frame at which each of the first few
 * fails. */
void tally_judge_traces(struct tally *tally, const struct printer *printer);

/* Returns whether none has, and says so if not. */
bool tally_check_traces(const struct tally *tally);
