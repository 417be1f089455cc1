/* Demangling C++, Rust and D names. */
#pragma once

#include "base/buffer.h"

enum demangling {
    DEMANGLE_NONE,
    DEMANGLE_FULL,
    DEMANGLE_BARE, /* Without parameters or return type, as profilers show names. */
    DEMANGLING_COUNT
};

/* Whether NAME starts as one in any of those languages does. */
static inline bool name_looks_mangled(const char *name)
{
    return name[0] == '_' &&
           (name[1] == 'Z' || (name[1] == 'R' && name[2] && strchr("CNMXYI", name[2])) ||
            (name[1] == 'D' && name[2] >= '0' && name[2] <= '9'));
}

/* Adds NAME to OUT, and returns whether it is demangled: if that fails or passes a limit, it stays
 * as it is. It may end in "@plt". */
bool demangle(struct buffer *out, const char *name, enum demangling how);
