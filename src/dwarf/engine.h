/* dwarf/: the engine, a source of locations that reads DWARF. It opens no file.
 *
 * A query goes down this list:
 *
 *     engine          takes it, or with survey, a request for every answer that there is
 *     tour            shares the units out among threads
 *     plan            gives each address to its unit, and hands the units out in file order
 *     cold            chooses the units whose bytes a conversation does not keep
 *     zero            settles which unit has the code at address 0
 *     locate          answers for one unit, and keeps what it learns there, with
 *       sweep           the one walk of its DIEs, which finds the function
 *       inlines         the inlined call in that
 *       lines           the row of its line program (line_program, line_machine, line_skim)
 *       names           what the functions are called (qualify, outline)
 *       split           the .dwo unit behind a skeleton
 *
 * Below them all, file, unit_list, unit and root are the units; die, reference, abbrev and form
 * their contents; and ranges, unit_code and code the addresses that they cover. locals and
 * variables answer what only llvm-symbolizer asks.
 *
 * A thread owns the unit that it is in, its own arenas, and the locations of that unit's
 * addresses. All else is read-only, or filled in once under a lock. */
#pragma once

#include "dwarf/code.h"
#include "dwarf/split.h"

struct engine_input {
    struct sections *sections;
    struct sections *alternate; /* May be null. */
    struct split_finder split_finder;
    struct code code; /* In the DWARF's addresses, */
    uint64_t bias;    /* which are the module's plus this. */
};

/* The engine, its answers, and all that it learns are in MEMORY. */
struct source *engine_create(const struct engine_input *input, const struct shared_arena *memory,
                             struct worker *worker);
