/* The part of a function's name that does not depend on how it was built. */
#pragma once

#include "base/arena.h"

/* A demangled NAME without its return type, arguments, parameters, hashes, version, and the suffix
 * of a clone, in ARENA: "void app::Box<int>::put(int) const [clone .cold]" is "app::Box::put". */
struct text stem_of(struct text name, struct arena *arena);
