/* --make-index: from the files that the options name to the files that it writes. */
#pragma once

#include "cli/options.h"

[[noreturn]] void make_index_run(const struct options *options, struct arena *arena);
