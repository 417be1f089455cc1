/* Placing a frame that is given as a symbol and an offset. */
#pragma once

#include "space/placer.h"

/* A name that the user gives is taken at its word. BACK is 1 for a return address, which may lie
 * just past the end. */
struct placement place_by_given_symbol(struct placer *placer, const struct module_ref *ref,
                                       const struct raw_frame *frame, uint64_t back);

/* The same, in the first of several modules that has it. */
struct placement place_by_symbol_in_space(struct placer *placer, struct space *space,
                                          const struct raw_frame *frame, uint64_t back);

/* One in a log must agree with what else the frame says: the symbol's size, or the pc. */
struct placement place_by_logged_symbol(struct placer *placer, const struct module_ref *ref,
                                        const struct raw_frame *frame);
