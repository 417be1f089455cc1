/* A thread, as it has been unwound. */
#pragma once

#include "base/arena.h"

struct thread_frame {
    uint64_t pc;
    uint64_t is_exact; /* It is no return address. A whole word, so that frames compare as bytes. */
};

struct thread_stack {
    uint32_t id;
    const char *signal; /* "SIGSEGV", say, if that has killed the process here; else null. */
    VECTOR(struct thread_frame) frames;
    size_t
        wild_call; /* If it has called through a bad pointer, the number of the caller; else 0. */
    const char *problem; /* Why they end early, or are not all there; else null. */
};

typedef VECTOR(struct thread_stack) thread_vector;
