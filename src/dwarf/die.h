/* Reading every attribute of one DIE, and following references between DIEs.
 * This is for the few DIEs that get printed; walks use abbrev_pass. */
#pragma once

#include "dwarf/frame.h"
#include "dwarf/unit.h"

/* Real chains of references have a few links; a longer one than this is a cycle. */
enum { DIE_MAX_LINKS = 32 };

struct die {
    struct cursor values, specs;
    struct encoding encoding;
    uint64_t tag;
    bool has_children;
};

struct attribute {
    uint16_t name;
    struct value value;
};

struct die die_at(struct die_ref ref);

/* A DIE from its VALUES and its ABBREVIATION, from the tag on. */
struct die die_of(struct cursor values, struct cursor abbreviation, struct encoding encoding);

/* One attribute of a DIE; absent if it is no DIE. */
struct value die_value(struct die_ref ref, uint16_t name);

/* Reads the next attribute. After the last, ask die_failed. */
bool die_next(struct die *die, struct attribute *attribute);

static inline bool die_failed(const struct die *die)
{
    return die->values.failed || die->specs.failed;
}

/* Follows the reference VALUE from a DIE in UNIT. Returns false on damage. The
 * target is no DIE if VALUE is absent, or leads to a missing file or a type unit. */
bool die_follow(struct unit *unit, struct value value, struct die_ref *target,
                struct worker *worker);
