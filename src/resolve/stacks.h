/* The stacks of a batch, and the lines that they were read from. A list of addresses has neither.
 *
 *     line  ---.
 *               >--- frames, leaf first ---> site ---> request ---> answer
 *     stack ---'
 *
 * Texts lie in the input, or in the batch's arena. */
#pragma once

#include "base/arena.h"

constexpr uint32_t NO_REQUEST = UINT32_MAX;

/* A place in the code, as the input describes it. All the frames there may share one. */
struct site {
    uint32_t request;    /* NO_REQUEST if there is nothing to look up. */
    uint32_t number;     /* They count from 0. */
    struct text address; /* As it is written: enough to show which frame of a line this is. */

    /* The input's own names for it, which may be empty. */
    struct text symbol, module;
    struct text offset; /* "+0x1a", say. */
    struct text blank;  /* Where its text says that it has no name, if it does. */
};

enum frame_role {
    FRAME_PLAIN,
    FRAME_ON_HEADER, /* It is on the line that starts its stack. */
    FRAME_EXPANDED,  /* The input has its inlined frames already, or it is one of them. */
    FRAME_REPEATED,  /* The line gives an inlined frame of a FRAME_ON_HEADER, and is no new one. */
};

struct stack_frame {
    const struct site *site;
    enum frame_role role;
};

/* A perf sample, say. Its frames go on to where the next one's begin, even in a later batch. */
struct stack {
    uint32_t first_frame;
    bool is_certain; /* It is a stack even if it turns out to have no frames. */
    uint64_t weight;
    struct text command, event; /* Either may be empty. */
};

/* Its frames begin where those of the line before it end. */
struct stack_line {
    struct text raw;    /* Every byte of it. */
    uint32_t text_size; /* Without its ending. */
    uint32_t end_frame;
};

struct stacks {
    VECTOR(const struct site *) sites;
    VECTOR(struct stack_frame) frames;
    VECTOR(struct stack) all;
    VECTOR(struct stack_line) lines;
    struct arena memory; /* For these vectors, which serve every batch. */
};

static inline size_t stacks_first_frame(const struct stacks *stacks, size_t line)
{
    return line ? stacks->lines.items[line - 1].end_frame : 0;
}
