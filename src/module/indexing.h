/* Gathering all that is known of a module, and making an index of it. */
#pragma once

#include "module/debug_info.h"
#include "module/facts.h"

/* Consumes the source of INFO, and then does as module_make_index. */
const char *indexing_make(struct debug_info *info, const struct module_facts *facts,
                          struct text *index, struct worker *worker);
