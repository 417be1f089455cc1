/* From address to line, without ever making a table of rows.
 *
 * One run of the program notes where each sequence lies, and saves the machine's
 * state every few rows. To answer, the machine resumes from the last such mark
 * before the address, or runs on from the address before, if that is nearer. */
#pragma once

#include "dwarf/die.h"
#include "dwarf/job.h"

/* Indexes the program of UNIT. Returns NULL if it is damaged. */
struct line_index *line_index_create(struct unit *unit, const struct job *job);

/* Whether several sequences describe the same code, because the linker merged equal
 * functions (identical code folding, or ICF). Only the function can then say which lines are its
 * own. */
bool line_index_has_duplicates(const struct line_index *index);

/* How far past its tombstone the unit's discarded code reaches; zero if it has none. */
uint64_t line_index_tombstone_reach(const struct line_index *index);

/* Sets the place, discriminator, isa and flags of the locations of COUNT addresses,
 * or marks them damaged; any that are so already stay as they are. They are WAITING in
 * order, each with its index in LOCATIONS, and all lie in FUNCTION if that is a DIE. */
void line_index_locate(struct line_index *index, struct die_ref function,
                       const struct pair *waiting, size_t count, struct location *locations,
                       const struct job *job);
