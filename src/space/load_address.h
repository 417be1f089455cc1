/* Where a module must have been loaded, for some run-time addresses to be a trace through it.
 *
 * A module is moved by whole pages, and a return address follows a call, which about one byte in
 * sixty does. So each frame that lands in the module rules out most of the pages:
 *
 *     frames       |      |   |                       |     |
 *     module     [ c   c  c   c    c ]  --->  tried at every page
 *
 * A few frames need follow no call: the first, which may be where the program stopped; one after
 * another module's, which may have been interrupted; and those of fit.h. What is left is the chance
 * that numbers which have nothing to do with the module would fit as well. */
#pragma once

#include "space/placer.h"

/* The frames of a trace that have one number. */
struct distinct_pc {
    uint64_t number;
    uint64_t before; /* The number of the frame before; zero if there is none. */
    bool is_exact;   /* The text says that it is no return address. */
    bool is_return;  /* The user says that it is one, to the byte. */
};

struct load_query {
    const struct module_ref *ref;
    const struct distinct_pc *pcs; /* In order of number. */
    size_t count;
    bool has_bias;
    uint64_t bias;   /* If it has one, no other is tried. */
    bool are_all_in; /* They are said to be this module's. */
    bool is_evident; /* They are set out as a trace, which has to do if there is no code. */
    double max_chance;
};

struct load_fit {
    uint64_t bias;     /* What to take off a number. */
    bool is_less_one;  /* The producer has moved the return addresses back. */
    size_t first, end; /* The pcs that land in the module. */
};

typedef VECTOR(struct load_fit) load_fit_vector;

/* Every fit that is less likely by chance than the query allows, in ARENA. */
load_fit_vector load_address_find(struct placer *placer, const struct load_query *query,
                                  struct arena *arena);
