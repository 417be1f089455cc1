/* One run of the program: read, resolve and print, a batch at a time. */
#pragma once

#include "cli/options.h"

/* Runs to the end of the input, and exits. Nothing is freed: the kernel is quicker. */
_Noreturn void session_run(const struct options *options);
