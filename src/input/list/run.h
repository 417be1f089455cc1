/* Most of a long list is runs of lines that are each just an address in one module. This is the
 * least that can be done for such a line by the one thread that takes them in order. */
#pragma once

#include "input/lines.h"
#include "resolve/batch.h"

/* Takes the next lines, for as long as their digests are addresses in REF and the batch is short
 * of its limit. */
void run_take(struct lines *lines, const struct module_ref *ref, struct batch *batch);
