/* Answering for the addresses that lie in one unit. */
#pragma once

#include "dwarf/job.h"

/* WAITING holds COUNT addresses in order, each with its index in LOCATIONS, which are zeroed.
 * What is learnt stays in the unit's `index`, for the next query. Only one
 * thread may call this for a unit at a time; with many addresses, it has others help. */
void locate_in_unit(struct unit *unit, const struct pair *waiting, size_t count,
                    struct location *locations, const struct job *job);

/* The open unit that has the DIEs of UNIT, which is itself unless it is split; or null. */
struct unit *locate_body(struct unit *unit, const struct job *job);

/* How much of the code at address 0 UNIT would answer for, and how well that fits. */
struct contest locate_claim_to_zero(struct unit *unit, const struct job *job);
