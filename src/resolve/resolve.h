/* Answering a batch, and making sure that its answers can be believed. */
#pragma once

#include "resolve/batch.h"

/* On the main thread. If the batch `is_last`, its modules are consumed. */
void batch_resolve(struct batch *batch);

/* Whether none of the files that its answers are from has changed. Names and paths are read from
 * those as they are printed, so this is to be asked after that, and before the text is written.
 * Any thread may ask. */
bool batch_is_intact(const struct batch *batch);

/* The path of a module that an index would have made much quicker, or null. */
const char *batch_slow_module(const struct batch *batch);

/* About how many system calls that takes. */
size_t batch_watched_count(const struct batch *batch);

/* Takes back the answers of the modules that have changed, and finds them anew or reports it. */
void batch_mend(struct batch *batch);
