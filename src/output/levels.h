/* Frames as people read them: "poke at crash.c:23:11", and under that each function that it is
 * inlined by. */
#pragma once

#include "output/printer.h"

/* Prints the levels of an ANSWER that is not empty. The line of the first has been begun, and has
 * come to column INDENT, where the others start. */
void print_levels(const struct printer *printer, const struct answer *answer, size_t indent,
                  struct text ending);

/* Prints the frames of stack number INDEX, counted from 0, and perhaps WITH_ADDRESSES; and then why
 * it ends early, if it does. */
void print_frames(struct printer *printer, size_t index, bool with_addresses);

/* ", signal SIGSEGV", if it had one. */
void print_signal(const struct printer *printer, const struct stack_origin *origin);
