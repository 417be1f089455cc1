/* Leaving parts of a demangled name out. */
#pragma once

#include "base/buffer.h"

/* Takes all up to the bracket that closes the one at the front of REST. */
void skip_brackets(struct text *rest);

/* Newer versions of perf print a function's parameters, and older ones do not. */
struct text without_parameters(struct text name);

/* Adds NAME without template or generic arguments: "std::vector<int>::size" as "std::vector::size",
 * and "<Vec<T> as Drop>::drop" as "<Vec as Drop>::drop". */
void add_without_arguments(struct buffer *out, struct text name);
