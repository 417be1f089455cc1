/* Demangling C++, Rust and D names. */
#pragma once

#include "base/buffer.h"

enum demangling {
    DEMANGLE_NONE,
    DEMANGLE_FULL,
    DEMANGLE_BARE, /* Without parameters or return type, as profilers show names. */
    DEMANGLING_COUNT
};

/* Adds NAME to OUT: demangled, or as it is if that fails or passes a limit. */
void demangle(struct buffer *out, const char *name, enum demangling how);
