/* The functions, files and symbols of an index, each made once from its row.
 * On damage, each function returns null or nothing, and the reading `has_failed`. */
#pragma once

#include "index/table_read.h"

const struct function *record_function(struct reading *reading, uint64_t number);
struct source_file *record_file(struct reading *reading, uint64_t number);
struct symbol *record_symbol(struct reading *reading, uint64_t number);

/* All of PART_SYMBOLS or of PART_STUBS. */
struct symbol_list records_read_symbols(struct reading *reading, enum part_kind kind);

struct variables records_read_variables(struct reading *reading);
