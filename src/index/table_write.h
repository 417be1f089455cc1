/* Putting rows in an index. */
#pragma once

#include "index/draft.h"

/* Makes the part of that KIND from COUNT rows of CELLS, one row after another. */
void table_write(struct draft *draft, enum part_kind kind, const union cell *cells, size_t count,
                 struct worker *worker);
