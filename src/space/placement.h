/* What a frame has come to. */
#pragma once

#include "space/ref.h"

constexpr uint64_t NO_ADDRESS = UINT64_MAX;

enum placing {
    PLACED,
    PLACED_OUTSIDE, /* But the offset lies outside its section or symbol. */
    UNPLACED,       /* It means no address, or which one is not known. */
    CONTRADICTED,   /* Its symbol shows the file to be another build. */
    NO_SUCH_SYMBOL,
    NO_SUCH_SECTION,
    NEEDS_ONE_MODULE, /* A section was named, in a space of several. */
    NOT_A_FRAME,      /* Nothing that is known could have that run-time address. */
};

struct placement {
    const struct module_ref *ref; /* Null if no module is named, and none is at the address. */
    uint64_t address;             /* To look up in it, if it is placed; else NO_ADDRESS. */
    uint64_t shown; /* The number; or for a symbol, a section or a sample, the address that it comes
                       to. */
    enum placing outcome;
    bool is_interrupted; /* In a trace: a signal came here, and the frames before are
                          * its handler's. */
};
