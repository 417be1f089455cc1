/* The state behind place.h, for the files that place frames and for whoever owns it. */
#pragma once

#include "base/clock.h"
#include "space/choose.h"
#include "space/placement.h"
#include "space/processes.h"

struct placer {
    struct messages *messages;
    struct worker *worker;
    struct chooser chooser;
    struct processes processes;
    uint64_t revision;    /* See place.h. */
    bool is_after_signal; /* The last frame was the return from a signal handler. */

    /* For a list that names no module, under options that name none either. */
    struct space *a_out;
    struct retry a_out_retry;
};

/* The placer must not move. A server is asked first for the PREFERRED kind of file. */
void placer_init(struct placer *placer, struct catalog *catalog, enum artifact preferred);
