/* Input order is random order, so each step from a request to the text of its frames
 * would miss the cache. Taking each step for many requests at once overlaps the misses. */
#pragma once

#include "resolve/answers.h"

enum { PREFETCH_GROUP = 64 };

void prefetch_group(const struct batch *batch, size_t first);

/* To be called for each INDEX of a request in turn, before it is printed. */
static inline void prefetch_answer(const struct batch *batch, size_t index)
{
    if (index % PREFETCH_GROUP == 0)
        prefetch_group(batch, index);
}
