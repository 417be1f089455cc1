/* The stacks of the threads of a core dump or a process. libdwfl unwinds them. */
#pragma once

#include "space/placer.h"
#include "space/thread_stack.h"

/* See place.h. */
thread_vector threads_unwind(struct placer *placer, struct arena *arena);
