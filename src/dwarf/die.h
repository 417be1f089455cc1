/* Reading every attribute of one DIE. This is for the few DIEs that get printed; walks use
 * abbrev_pass. */
#pragma once

#include "dwarf/unit.h"

/* Where a DIE is. Its unit is open. */
struct die_ref {
    struct unit *unit; /* Null for no DIE. */
    uint64_t offset;
};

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

/* The bytes of an attribute that is a single expression; a failed cursor for a list of them. */
struct cursor die_expression(struct die_ref ref, uint16_t name);

/* Reads the next attribute. After the last, ask die_failed. */
bool die_next(struct die *die, struct attribute *attribute);

static inline bool die_failed(const struct die *die)
{
    return die->values.failed || die->specs.failed;
}
