/* Where signal handlers return to: code that calls sigreturn, or that the call frame information
 * marks as a signal's. */
#pragma once

#include "module/instructions.h"

bool signals_return_to(struct binary *binary, uint64_t address);

/* Adds the start and the end of each such range, in order. */
void signals_list_edges(struct binary *binary, address_vector *edges, struct arena *home,
                        struct arena *scratch);
