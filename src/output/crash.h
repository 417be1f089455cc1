/* Which frames of a trace or a thread are the crash itself, and a signature of those.
 *
 *     handler, trampoline | raise, abort | writer, relay, main | __libc_start_main, _start
 *     signal handling       giving up      the crash             starting up
 *
 * The signature is of the functions' names alone, inlined or not, so it is the same in another run
 * and in most other builds. */
#pragma once

#include "output/printer.h"

struct crash {
    uint64_t signature;
    const struct site *unresolved; /* The first of its frames that has no line; or null. */
};

/* For stack number INDEX of the printer's batch. It leaves the printer's text as it was. */
struct crash crash_of(const struct printer *printer, size_t index);
