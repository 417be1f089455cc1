/* Holding one frame of a trace against one candidate: what it shows of the build, and which byte
 * it means.
 *
 * A return address follows a call. Real traces hold a few that do not: a signal trampoline, the
 * interrupted frame after it, and the root of a coroutine. Any other is from another build. */
#pragma once

#include "space/placer.h"

/* So many calls in the right places show that a file is the module, whatever its name. */
enum { CALLS_TO_PROVE = 3 };

enum frame_fit {
    FIT_NO_EVIDENCE,
    FIT_CALL,   /* It follows a call, as it should. */
    FIT_SYMBOL, /* Its symbol has the size, or the place in its page, that the frame gives. */
    MISFIT_CALL,
    MISFIT_SYMBOL,
};

struct fitting {
    struct placement placement; /* With the byte to look up. */
    enum frame_fit fit;
    bool is_trampoline;
    bool is_exact; /* It is where the program stopped, or was interrupted. */
};

/* LOCATED is what convert.h makes of FRAME, and MEANING is its `is_return` or a guess at that. */
struct fitting fit_frame(struct placer *placer, const struct raw_frame *frame,
                         struct placement located, enum frame_return meaning,
                         enum interruption interruption);

/* The same check for a caller in one of perf's chains, which is at ADDRESS, or with
 * --call-graph dwarf a byte before that. The module must have been prepared. */
enum frame_fit fit_caller(struct placer *placer, const struct module_ref *ref, uint64_t address);

/* The symbol at ADDRESS in a module that has been prepared; or null. */
const struct symbol *fit_symbol_at(struct placer *placer, const struct module_ref *ref,
                                   uint64_t address);

/* The same, if it starts there. */
const struct symbol *fit_symbol_starting_at(struct placer *placer, const struct module_ref *ref,
                                            uint64_t address);

/* The furthest that a producer goes back from a return address, which is one instruction of a
 * machine that has them all of a size. */
uint64_t fit_longest_step_back(const struct module_ref *ref);

/* Whether the code of two builds is of different extents. */
bool fit_text_differs(const struct module_ref *a, const struct module_ref *b);

/* Whether FRAME names the start of a function, and the one before that ends with a call, which is
 * not meant to return. The kernel, which gives sizes, names the latter function itself. */
bool fit_returns_to_start(const struct raw_frame *frame, struct placement located);

/* For a candidate that is about to answer, though the input has no build ID and no symbol. */
void fit_warn_if_unchecked(struct placer *placer, const struct module_ref *ref);
