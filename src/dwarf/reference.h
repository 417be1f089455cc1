/* Following references from one DIE to another. */
#pragma once

#include "dwarf/die.h"

/* Real chains of references have a few links; a longer one than this is a cycle. */
enum { DIE_MAX_LINKS = 32 };

/* Follows the reference VALUE from a DIE in UNIT. Returns false on damage. The
 * target is no DIE if VALUE is absent, or leads to a missing file or a type unit. */
bool die_follow(struct unit *unit, struct value value, struct die_ref *target,
                struct worker *worker);

/* The attributes of a DIE, and then those that it inherits: from its abstract origin or else its
 * specification, and so on from there. The first of each name is the one that counts. */
struct origin_chain {
    struct die_ref at; /* The DIE that the last attribute was in. */
    struct die die;
    struct value origin, specification;
    uint32_t links;
    bool stops_here; /* For the caller to set: it needs nothing beyond the present DIE. */
    bool is_damaged;
};

struct origin_chain origin_chain_start(struct die_ref die);

/* Reads the next attribute. Returns false after the last, or on damage. */
bool origin_chain_next(struct origin_chain *chain, struct attribute *attribute,
                       struct worker *worker);
