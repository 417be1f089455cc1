/* A quick way past rows that nobody is going to look at.
 *
 * The machine spends most of its time guessing wrong at which opcode comes next.
 * But over a stretch of the usual opcodes, all that happens is that the address and
 * the line move by a sum, and that the last file and column win. An automaton works
 * that out from the bytes, without a branch. It stops at anything unusual.
 *
 * For example, with GCC's numbering of special opcodes:
 *
 *     bytes    opcode           adds to: bytes  address  line
 *     05 07    set_column 7                  2        0     0   <- the last column
 *     4b       special, a row                1        4     1
 *     03 7d    advance_line -3               2        0    -3
 *     2e       special, a row                1        2     0   <- the last row
 *     00 09    set_address: unusual
 *
 * The machine moves on by the sums at the last row, which are 6 bytes, 6 addresses and -2 lines,
 * and takes its column from the last operand. It then runs set_address itself. */
#pragma once

#include "dwarf/line_machine.h"

enum { SKIM_SIZE = 96 };

/* The automaton for PROGRAM. Programs that number their opcodes alike share one. */
const struct line_skimmer *line_skimmer_for(const struct line_program *program,
                                            struct arena *arena);

/* Moves MACHINE, which has just made a row, past some more rows of the same sequence: as
 * many as fit in SKIM_SIZE bytes, or perhaps none. Of the last, only the address is
 * known; the next row will be exact. */
void line_skim(const struct line_skimmer *skimmer, struct line_machine *machine);
