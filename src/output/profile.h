/* Summing stacks. Inlined calls count as frames, and frames are told apart by how they are spelt,
 * so nothing here points into a module, and its memory follows the distinct stacks. */
#pragma once

#include "output/printer.h"

/* Its texts are escaped for the report. */
struct profile_frame {
    struct text key; /* For the profile's own use. */
    struct text name;
    struct text file; /* Empty unless the style has source lines, and this frame has one. */
    uint32_t line;
};

struct profile_stack {
    struct text key;
    const struct profile_frame *command, *event; /* Only their names count. Null if unknown. */
    const struct profile_frame *const *frames;   /* Leaf first. */
    size_t depth;
    uint64_t weight;
};

typedef VECTOR(const struct profile_frame *) profile_frame_vector;

/* Zeroed, it is empty. */
struct profile {
    VECTOR(struct profile_stack *) stacks; /* As they first came. */

    struct arena arena;
    struct table frames_by_key, stacks_by_key;
    bool is_void;      /* The open stack is no trace of its own. */
    struct stack open; /* The stack that is being read, */
    profile_frame_vector
        key; /* and its command, event and frames so far; empty if there is none. */
};

/* Spells what profile_add is going to read from the module of SITE. Any thread may. */
void profile_spell(struct printer *printer, const struct site *site);

/* Adds the stacks of the printer's batch. The last may go on in the next. */
void profile_add(struct profile *profile, struct printer *printer);

/* After the last batch. */
void profile_finish(struct profile *profile);
