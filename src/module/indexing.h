/* Gathering all that is known of a module, and making an index of it. */
#pragma once

#include "module/debug_info.h"
#include "module/facts.h"

/* Consumes the source of INFO. Returns the bytes of the index, in INFO's memory; or if something is
 * missing, says what and returns nothing. Damage is for the caller to ask about. */
struct text indexing_make(struct debug_info *info, const struct module_facts *facts,
                          struct worker *worker);
