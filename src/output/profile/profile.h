/* output/profile/: the stacks of the whole input, summed; and the reports of those.
 *
 *     stack ---> locations ---> frames ---> function ---> name, module
 *                    '--> mapping   '--> file
 *
 * Each of these is kept once, and refers to the others by number. Number 0 of each, but for the
 * stacks, stands for none. Things are told apart by how they are spelt, so nothing here points into
 * a module, and the memory follows the distinct stacks. */
#pragma once

#include "base/interner.h"
#include "output/printer.h"

/* What tells two stacks apart. Each includes those before it, and what is left out is zero. */
enum profile_detail {
    PROFILE_FUNCTIONS,
    PROFILE_LINES,
    PROFILE_ADDRESSES, /* And processes and threads. */
};

struct profile_function {
    uint32_t name, module; /* The module's is its base name. */
    uint32_t kind;         /* An enum code_kind. A command is a function with NO_CODE. */
};

struct profile_frame {
    uint32_t function, file, line;
    uint32_t is_inlined;
};

struct profile_mapping {
    struct segment segment;
    uint32_t path, build_id;
};

/* What one frame of the input stands for. */
struct profile_location {
    uint64_t address;
    uint32_t mapping;
    uint32_t depth;
    uint32_t frames[]; /* The innermost first. */
};

struct profile_stack {
    uint32_t event;
    uint32_t command;         /* A frame. */
    uint32_t process, thread; /* Strings. */
    uint32_t depth;
    uint32_t locations[]; /* The leaf first. */
};

struct profile_sum {
    uint64_t weight, count;
};

struct profile {
    enum profile_detail detail;
    struct interner strings; /* Escaped for the report. */
    struct interner functions, frames, mappings, locations, stacks;
    struct interner events;          /* Each is the number of a string. */
    VECTOR(struct profile_sum) sums; /* One for each stack. */
    struct table excerpts; /* With --context, a struct text for each frame that has been a leaf. */
    struct arena arena;

    bool has_samples;
    uint32_t event,
        event_rank;           /* The first; or once it is finished, any that the user has chosen. */
    struct profile_sum total; /* Of its stacks, once it is finished. */
};

void profile_init(struct profile *profile, enum profile_detail detail);

/* Spells what profile_add is going to read from the module of SITE. Any thread may. */
void profile_spell(const struct profile *profile, struct printer *printer, const struct site *site);

/* Adds the stacks of the printer's batch. */
void profile_add(struct profile *profile, struct printer *printer);

/* After the last batch. It names the other events, unless the report HOLDS_ALL. Returns false if
 * an error has left nothing to report. */
bool profile_finish(struct profile *profile, const struct printer *printer, bool holds_all);

static inline struct text profile_string(const struct profile *profile, uint32_t number)
{
    return profile->strings.keys.items[number];
}

static inline struct text profile_event_name(const struct profile *profile, uint32_t event)
{
    return profile_string(profile, *(const uint32_t *)interned(&profile->events, event));
}

static inline const struct profile_frame *profile_frame(const struct profile *profile,
                                                        size_t number)
{
    return interned(&profile->frames, number);
}

static inline const struct profile_function *profile_function_of(const struct profile *profile,
                                                                 size_t frame)
{
    return interned(&profile->functions, profile_frame(profile, frame)->function);
}

typedef VECTOR(uint32_t) number_vector;

/* A walk through the stacks of the chosen event. It starts with only its first two members. */
struct stack_walk {
    const struct profile *profile;
    struct arena *arena;
    size_t next;
    uint64_t weight;
    uint32_t command;
    number_vector frames; /* The root first. */
};

/* Returns false after the last. */
bool profile_next_stack(struct stack_walk *walk);

/* The name of a FRAME; and with --source-lines, its line. */
void print_profile_frame(const struct printer *printer, const struct profile *profile,
                         uint32_t frame);

/* "FILE:LINE". */
void print_profile_line(const struct printer *printer, const struct profile *profile,
                        uint32_t frame);

/* "1200 samples of cycles", say. */
void print_profile_title(const struct printer *printer, const struct profile *profile);
