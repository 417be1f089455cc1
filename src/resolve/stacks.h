/* The stacks of a batch, and the lines that they were read from. A list of addresses has neither.
 *
 *     line  ---.
 *               >--- frames, leaf first ---> site ---> request ---> answer
 *     stack ---'
 *
 * Texts lie in the input, or in the batch's arena. */
#pragma once

#include "frame/frame.h"

constexpr uint32_t NO_REQUEST = UINT32_MAX;

enum code_kind : uint8_t { CODE_NATIVE, CODE_KERNEL, CODE_JIT, NO_CODE };

/* A place in the code, as the input describes it. All the frames there may share one. */
struct site {
    uint32_t request;    /* NO_REQUEST if there is nothing to look up. */
    uint32_t number;     /* They count from 0. */
    struct text address; /* As it is written: enough to show which frame of a line this is. */

    /* The input's own names for it, which may be empty. */
    struct text symbol, module;
    struct text offset;    /* "+0x1a", say. */
    struct text blank;     /* Where its text says that it has no name, if it does. */
    _Atomic uint64_t gist; /* Of its symbol, once it is needed: see output/gist.h. */
    enum code_kind kind;
    bool names_inlined; /* Its symbol may be that of a function that is inlined there. */
};

enum frame_role {
    FRAME_PLAIN,
    FRAME_INTERRUPTED, /* A signal came here, and the frames before it are the handler's. */
    FRAME_DOUBTFUL,    /* The producer has found it on the stack, but not by unwinding. */
    FRAME_ON_HEADER,   /* It is on the line that starts its stack. */
    FRAME_EXPANDED,    /* The input has all that there is to say of it. */
    FRAME_INLINED,  /* The input gives it as inlined in a frame beside it, at the same address. */
    FRAME_REPEATED, /* The line gives an inlined frame of a FRAME_ON_HEADER, and is no new one. */
};

struct stack_frame {
    const struct site *site;
    enum frame_role role;
};

enum stack_kind : uint8_t { STACK_TRACE, STACK_THREAD, STACK_SAMPLE };

/* Where a stack comes from. */
struct stack_origin {
    enum stack_kind kind;
    const char *producer;
    const char *source; /* The file that it starts in, and the line; or null. */
    uint64_t line;
    struct maybe process, thread;

    struct text command, event; /* Of a sample. Either may be empty. */
    uint32_t event_rank;        /* Among those that were recorded; 0 if that is not known. */
    bool is_aside;              /* It repeats a frame of a trace, and is none itself. */

    /* Of a thread. */
    bool repeats_last;   /* It has the frames of the thread before. */
    const char *signal;  /* Its name; or null. */
    const char *problem; /* Why it ends early; or null. */
};

/* Its frames go on to where the next one's begin. It is in one batch: what follows a cut in a trace
 * is a stack of its own, with no weight. */
struct stack {
    uint32_t first_frame;
    uint64_t weight;
    const struct stack_origin *origin;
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
    struct arena memory;    /* For these vectors, which serve every batch. */
    bool has_inlined_lines; /* The input has, in this batch or an earlier one. */
};

static inline size_t stacks_first_frame(const struct stacks *stacks, size_t line)
{
    return line ? stacks->lines.items[line - 1].end_frame : 0;
}

static inline size_t stacks_end_frame(const struct stacks *stacks, size_t stack)
{
    return stack + 1 < stacks->all.count ? stacks->all.items[stack + 1].first_frame
                                         : stacks->frames.count;
}
