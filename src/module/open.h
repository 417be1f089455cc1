/* From a file to the module in it: linked or relocatable, compressed or not, or an index. */
#pragma once

#include "find/search.h"
#include "module/module.h"

/* One of the three is set. */
struct opened {
    struct module *module;
    struct module_set *archive; /* With several members. It is the caller's. */
    const char *problem;
};

struct opened open_path(struct loader *loader, const char *path);

/* The same for what a search has found, which it takes over. */
struct opened open_found(struct loader *loader, struct found *found);
