/* Split DWARF: finding the unit that a skeleton stands for, in a .dwo file or in
 * a package of them. */
#pragma once

#include "base/clock.h"
#include "dwarf/unit.h"

/* One skeleton's search for its split unit. */
struct split_search {
    const char *directory, *name; /* As the skeleton gives them; the first may be null. */
    struct retry retry;
    VECTOR(const struct sections *) rejected;

    /* The finder's to use. Zeroed each time that the search begins. */
    struct split_progress {
        uint32_t candidate;
        struct split_file *file;
    } progress;
};

/* Any thread may call these. */
struct split_finder {
    /* Returns the finished sections of the next file that may hold the unit, or null. Being
     * asked again tells it that the last one did not. */
    struct sections *(*next)(void *context, struct split_search *search, struct worker *worker);
    /* Says that answers are about to come from the file that the search ended in. */
    void (*use)(void *context, const struct split_search *search, struct worker *worker);
    void *context;
};

/* The open split unit of SKELETON, or null. SEARCH starts zeroed. If it is passed in again after
 * a failure, nothing is done until it is time to retry. */
struct unit *split_find(struct unit *skeleton, struct split_search *search,
                        const struct split_finder *finder, struct worker *worker);
