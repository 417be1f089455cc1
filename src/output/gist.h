/* What a function's name means for a crash, whichever way the function was built. */
#pragma once

#include "base/arena.h"

/* A gist is a hash of the name's stem, with these in its lowest bits. */
enum gist_flag {
    GIST_IS_NAME = 1,
    GIST_IS_MAIN = 2,
    GIST_GIVES_UP = 4, /* It is on the way from a failed check, a throw or a panic to the end. */
    GIST_STARTS_UP = 8,
    GIST_STARTS_UP_IN_LIBC = 16, /* Elsewhere, it is too common a word to say. */
    GIST_FLAGS = 31,
};

/* The stem of a demangled NAME leaves out its return type, arguments, parameters, hashes, version,
 * and the suffix of a clone: that of "void app::Box<int>::put(int) const [clone .cold]" is
 * "app::Box::put". An empty name has the gist zero. */
uint64_t gist_of(struct text name, struct arena *scratch);
