/* From address to line, without ever making a table of rows.
 *
 * One run of the program notes where each sequence lies, and saves the machine's
 * state every few rows. To answer, the machine resumes from the last such mark
 * before the address, or runs on from the address before, if that is nearer. */
#pragma once

#include "dwarf/ranges.h"
#include "dwarf/sweep.h"

/* Adds the ranges of UNIT's sequences, each with VALUE. Returns false on damage. */
bool lines_collect_ranges(struct range_collector *collector, struct unit *unit, uint64_t value,
                          struct worker *worker);

/* Indexes the program of UNIT. Returns null if it is damaged. */
struct line_index *line_index_create(struct unit *unit, const struct job *job);

/* Whether several sequences describe the same code, because the linker merged equal
 * functions (identical code folding, or ICF). Only the function can then say which lines are its
 * own. */
bool line_index_has_duplicates(const struct line_index *index);

/* How far past its tombstone the unit's discarded code reaches; zero if it has none. */
uint64_t line_index_tombstone_reach(const struct line_index *index);

/* Whether any sequence starts at address 0. None of those answers until the next is called. */
bool line_index_starts_at_zero(const struct line_index *index);

/* Picks the one that goes with the function that SWEEP has there. Returns the unit's claim to that
 * code. */
struct contest line_index_settle_zero(struct line_index *index, struct sweep *sweep,
                                      const struct job *job);

/* Lets several threads call the next at once. */
void line_index_prepare(struct line_index *index, const struct job *job);

/* Sets the place, discriminator, isa and flags of the locations of COUNT addresses,
 * or marks them damaged; any that are so already stay as they are. They are WAITING in
 * order, each with its index in LOCATIONS, and all lie in FUNCTION if that is a DIE. */
void line_index_locate(struct line_index *index, struct die_ref function,
                       const struct pair *waiting, size_t count, struct location *locations,
                       const struct job *job);
