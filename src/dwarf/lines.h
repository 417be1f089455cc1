/* From address to line, without ever making a table of rows.
 *
 * One run of the program notes where each sequence lies, and saves the machine's
 * state every few rows. To answer, the machine resumes from the last such mark
 * before the address, or runs on from the address before, if that is nearer. */
#pragma once

#include "dwarf/die.h"
#include "dwarf/job.h"
#include "dwarf/line_machine.h"

/* Indexes the program of UNIT. Returns NULL if it is damaged. */
struct line_index *line_index_create(struct unit *unit, const struct job *job);

/* Whether several sequences describe the same code, because the linker folded
 * equal functions. Only the function can then say which lines are its own. */
bool line_index_has_twins(const struct line_index *index);

/* Answers for a rising series of addresses. Zeroed, but for the index, it is ready. */
struct line_reader {
    struct line_index *index;
    const struct sequence *sequence;
    uint64_t sequence_until;
    uint64_t function;
    const struct mark *mark;
    struct row row;              /* The last answer, */
    struct line_machine machine; /* and the row after it. */
};

/* The row for ADDRESS, which lies in FUNCTION if that is a DIE. NULL if there is none. */
const struct row *line_reader_seek(struct line_reader *reader, uint64_t address,
                                   struct die_ref function, const struct job *job);
