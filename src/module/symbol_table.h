/* Reading a module's ELF symbols. libdwfl finds the table, MiniDebugInfo included, and applies
 * the addresses of a relocatable file's sections. */
#pragma once

#include "module/binary.h"
#include "module/symbols.h"

struct symbol_table {
    struct symbols *symbols;
    Dwfl *owner; /* Of their names, unless the binary's set is. */
    bool is_damaged;
};

/* The symbols of BINARY; or if it has been stripped of them, those of its DEBUG file, whose
 * addresses are higher by DEBUG_BIAS. Any thread may call this. */
struct symbol_table symbol_table_read(const struct binary *binary, const struct image *debug,
                                      uint64_t debug_bias, struct messages *messages,
                                      struct arena *home, struct arena *scratch);

void symbol_table_close(struct symbol_table *table);
