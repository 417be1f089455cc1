/* Lines that wait to be taken, even in a later batch. Zeroed, there are none. */
#pragma once

#include "base/buffer.h"
#include "input/perf/digests.h"

struct perf_line {
    struct text raw, text;
    struct perf_digest *digest; /* May be null. */
    bool is_whole;              /* As opposed to a piece of one that is too long. */
};

struct held_lines {
    VECTOR(struct perf_line) all;
    size_t size; /* In bytes. */
    size_t copied;
    struct arena arena, copies;
};

/* The LINE must last as long as the batch. */
static inline void held_lines_add(struct held_lines *held, struct perf_line line)
{
    held->size += line.raw.size;
    VECTOR_PUSH(&held->arena, &held->all, line);
}

/* Lets them outlast the batch. */
void held_lines_keep(struct held_lines *held);

/* Empties it, and returns how many lines it had. They stay where they are until more are added, and
 * their texts last as long as the batch whose ARENA that is. */
size_t held_lines_release(struct held_lines *held, struct arena *arena);
