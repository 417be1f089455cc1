/* Placing a frame of perf's: the candidates for its mapping go on trial in turn, until one is not
 * refuted. What cannot be placed is explained. */
#pragma once

#include "space/placer.h"

/* BACK is 1 for a return address. */
struct placement place_sampled(struct placer *placer, const struct raw_frame *frame, uint64_t back);

/* Gives the messages that have waited for the end of a chain. */
void report_doubts(struct placer *placer);
