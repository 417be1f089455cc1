/* The sweep: one walk of a unit's DIE tree, which notes where each function lies.
 *
 * Nearly all functions are children of the root or of namespaces, and nearly all
 * bytes are inside types and function bodies. So the walk jumps over those where
 * DW_AT_sibling lets it. Any of them may hide a function, though: a lambda, a
 * method of a local class, a nested procedure. The walk therefore remembers what
 * it jumped over, and goes on into it only when an address is still without a
 * function. No DIE is swept twice. */
#pragma once

#include "dwarf/die.h"
#include "dwarf/job.h"

struct swept_function {
    struct die_ref die;
    bool is_nested;
    struct inline_tree *inlines; /* See inlines.h; null until an address lands here. */
};

/* See code_map for TOMBSTONE_REACH. */
struct sweep *sweep_create(struct unit *unit, uint64_t tombstone_reach, const struct job *job);

/* Finds the first live function that covers ADDRESS, or null, and lowers *UNTIL as
 * range_map_find does. *FUNCTION is valid until the next call. Returns false on damage. */
bool sweep_find(struct sweep *sweep, uint64_t address, struct swept_function **function,
                uint64_t *until, const struct job *job);

/* The live function at address 0. */
struct function_at_zero {
    struct die_ref die; /* No DIE if there is none. */
    uint64_t end;
    enum code_fit fit;
    bool has_candidates; /* Some function says that it is there. */
};

struct function_at_zero sweep_at_zero(struct sweep *sweep, const struct job *job);

/* Goes as far as COUNT addresses need, which are WAITING in order. Several threads may then call
 * sweep_find for those. */
void sweep_prepare(struct sweep *sweep, const struct pair *waiting, size_t count,
                   const struct job *job);
