/* Finding the distinct addresses of a batch, in order of group and then of address.
 *
 * It is a sample sort. Some requests are picked to part the rest into buckets of about one size.
 * Each part of the input is sorted by bucket; then each bucket is gathered from all the parts, and
 * sorted in the cache. Parts and buckets are shared out among threads. */
#pragma once

#include "resolve/batch.h"

/* Gives each request its slot, each group its range of them, and the batch their addresses. */
void batch_find_distinct(struct batch *batch);
