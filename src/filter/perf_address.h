/* Working out which address of a binary a frame of perf's means.
 *
 * The IP is a run-time address, except in the call chains of perf 4.17 to 6.3, where
 * it is a file offset; and nothing in the text says which perf wrote it. So every
 * reading is tried, and the frame's symbol, if it has one, picks among them. */
#pragma once

#include "filter/perf_binaries.h"

enum perf_verdict {
    PERF_FOUND,
    PERF_UNKNOWN,       /* There is nothing to be had. */
    PERF_AMBIGUOUS,     /* More fields would settle it. */
    PERF_STRANGE,       /* The binary has no symbol of that name. */
    PERF_CONTRADICTION, /* It has, but somewhere else: it is another build. */
};

/* Sets *ADDRESS, in the binary's module, if it is found. */
enum perf_verdict perf_find_address(struct perf_binary *binary, const struct perf_frame *frame,
                                    int64_t pid, bool in_chain, uint64_t *address);
