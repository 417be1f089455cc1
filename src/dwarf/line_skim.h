/* A quick way past rows that nobody is going to look at.
 *
 * The machine spends most of its time guessing wrong at which opcode comes next.
 * But over a stretch of the usual opcodes, all that happens is that the address and
 * the line move by a sum, and that the last file and column win. An automaton works
 * that out from the bytes, without a branch. It stops at anything unusual. */
#pragma once

#include "dwarf/line_machine.h"

enum { SKIM_SIZE = 96 };

/* The automaton for PROGRAM. Programs that number their opcodes alike share one. */
const struct line_skimmer *line_skimmer_for(const struct line_program *program,
                                            struct arena *lasting);

/* Moves MACHINE, which has just made a row, past some more rows of the same sequence: as
 * many as fit in SKIM_SIZE bytes, or perhaps none. Of the last, only the address is
 * known; the next row will be exact. */
void line_skim(const struct line_skimmer *skimmer, struct line_machine *machine);
