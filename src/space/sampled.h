/* Placing a frame of perf's.
 *
 * Its IP is a run-time address, except in the call chains of perf 4.17 to 6.3, where it is a file
 * offset; and nothing in the text says which perf wrote it. So each meaning is tried, and the
 * frame's symbol, if it has one, picks among the addresses. If that symbol is somewhere else in
 * the file, the file is another build, and the next candidate is tried. */
#pragma once

#include "space/placer.h"

/* BACK is 1 for a return address. */
struct placement place_sampled(struct placer *placer, const struct raw_frame *frame, uint64_t back);
