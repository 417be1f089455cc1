/* Split DWARF: finding the unit that a skeleton stands for, in a .dwo file or in
 * a package of them. */
#pragma once

#include "dwarf/unit.h"

struct split_search {
    const char *directory, *name; /* As the skeleton gives them; the first may be NULL. */
    /* Zero at first; then the finder's to use. */
    uint32_t progress;
    const char *last_path;
};

/* Returns the finished sections of the next file that may hold the unit, or NULL.
 * Being asked again tells it that the last one did not. Any thread may call it. */
struct split_finder {
    struct sections *(*next)(void *context, struct split_search *search, struct worker *worker);
    void *context;
};

/* The open split unit of SKELETON, or NULL. */
struct unit *split_find(struct unit *skeleton, const struct split_finder *finder,
                        struct worker *worker);
