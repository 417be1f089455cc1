/* Holding the frames of a trace against one candidate. What a frame means depends on the one before
 * it, which may be a signal trampoline. */
#pragma once

#include "space/fit.h"

static constexpr size_t NO_FRAME = SIZE_MAX;

struct step {
    struct fitting fitting;
    size_t next; /* In its group. */
    bool is_fitted;
};

/* The frames with one claim. */
struct claim_group {
    struct text name;
    const struct module_claim *claim;
    size_t first, last;
};

struct trace {
    struct placer *placer;
    const struct raw_frame *frames;
    struct step *steps;
    size_t count;
    bool is_over;
    bool has_lost_bare; /* It is a trace of bare addresses, and none has been found a module. */
};

/* How a group fits one candidate. */
struct score {
    size_t placed, calls, symbols;
    const struct raw_frame *misfit; /* One that refutes it. */
    bool is_symbol_misfit;
};

/* How far before its number the instruction in question is. */
static inline uint64_t frame_step_back(const struct raw_frame *frame)
{
    return frame->is_return == RETURN_YES || frame->is_return == RETURN_UNLESS_INTERRUPTED;
}

/* The frame before number INDEX, leaving out those that repeat one; or NO_FRAME. */
size_t trace_frame_before(const struct trace *trace, size_t index);

/* Whether frame INDEX is a signal trampoline. */
enum interruption trace_ends_handler(const struct trace *trace, size_t index);

/* Fits frame INDEX, which comes to LOCATED. */
void trace_fit_frame(struct trace *trace, size_t index, struct placement located,
                     enum frame_return meaning);

/* Fits the frames of GROUP to the candidate REF. */
struct score trace_fit_group(struct trace *trace, const struct claim_group *group,
                             const struct module_ref *ref);
