/* The state behind place.h, for the files that place frames and for whoever owns it. */
#pragma once

#include "base/clock.h"
#include "find/path_list.h"
#include "space/choose.h"
#include "space/placement.h"
#include "space/processes.h"

/* Whether the frame before was the return from a signal handler. */
enum interruption { NOT_INTERRUPTED, MAYBE_INTERRUPTED, INTERRUPTED };

struct placer {
    struct messages *messages;
    struct worker *worker;
    struct chooser chooser;
    struct processes processes;
    uint64_t revision, reversals; /* See place.h. */
    uint64_t chain_number;        /* From 1. */
    struct path_list doubts;      /* Messages that wait for the end of the chain. */

    /* What a trace that has been cut has shown so far. */
    struct mappings trace_evidence;
    enum interruption interruption_at_cut;
    struct maybe load_at_cut;      /* The bias of its bare addresses, */
    struct file_stamp file_at_cut; /* in this. */

    struct maybe load_address; /* Of the program, in a log. */
    struct arena run_time_memory;
    uint64_t idle_runs; /* Of bare numbers that were no trace. */

    /* For a list that names no module, under options that name none either. */
    struct space *a_out;
    struct retry a_out_retry;
};

/* The placer must not move. A server is asked first for the PREFERRED kind of file. */
void placer_init(struct placer *placer, struct catalog *catalog, enum artifact preferred);
