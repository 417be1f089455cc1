/* Telling the user how to supply a file, without advising an option that was given. */
#pragma once

#include "find/finder.h"

struct advice {
    char text[128];
};

/* Of the WAYS, a set of enum supply, those that are not in use: "see -e or --symbols", say. */
struct advice advise(const struct finder *finder, uint32_t ways);
