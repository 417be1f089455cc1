/* The modules that are open, by what their files really are and by build ID. Only for the main
 * thread.
 *
 * A module that the catalog gives out lasts until the batch ends. Then the least recently used are
 * closed, until the rest are within the limits that the manual states. A pinned module is never
 * closed, and what it takes up does not count. */
#pragma once

#include "module/open.h"

struct catalog {
    struct loader loader;
    struct cache by_inode;
    struct cache last_paths; /* By build ID, of modules that have been closed. */
    struct table by_build_id;
    struct arena arena;     /* For that table, and these vectors. */
    struct footprint total; /* As of the end of the last batch. */

    /* In this batch. */
    VECTOR(struct catalog_entry *) used;
    VECTOR(struct module *) outdated;
};

/* The catalog must not move. */
void catalog_init(struct catalog *catalog, const struct finder *finder, struct worker *worker);

/* The module in the file that is at PATH now. If there is none, *PROBLEM is null for a file that
 * is absent, and otherwise says what is wrong with it. */
struct module *catalog_open(struct catalog *catalog, const char *path, const char **problem);

/* A module with this build ID that is open, or was and can be again; or null. */
struct module *catalog_find_build_id(struct catalog *catalog, struct text id);

/* Looks for a file with this build ID: see search_by_id. */
struct module *catalog_search_build_id(struct catalog *catalog, struct text id,
                                       enum artifact preferred);

/* Keeps MODULE for good. It may be one that the catalog has not opened itself. */
void catalog_pin(struct catalog *catalog, struct module *module);

void catalog_end_batch(struct catalog *catalog);

/* When a module will have been idle for too long, so that it is time to end a batch even if no
 * input has come; INFINITY if there is none to close. */
double catalog_deadline(const struct catalog *catalog);
