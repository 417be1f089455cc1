/* Which file a module is, going by what the input claims. It is decided here alone.
 *
 * A claim has candidates, in order: what -e and --symbols name, the file at its path, and then the
 * usual places. If it has a build ID, only files with that one count. Other evidence can refute
 * a candidate, and whoever holds that asks for the next. Only for the main thread. */
#pragma once

#include "space/chooser.h"

/* Candidate number RANK, from 0. After the last comes a ref without a module; if that is the
 * first too, there is a message that says what to supply. */
const struct module_ref *choose(struct chooser *chooser, const struct module_claim *claim,
                                size_t rank);
