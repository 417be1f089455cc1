/* A module's ELF symbols, indexed by address.
 *
 * The symbol for an address is the one that libdwfl would choose by scanning the
 * whole table. Its rule depends on the order of the scan, so the index finds the
 * few symbols that can matter, and applies the rule to those. */
#pragma once

#include "base/pool.h"
#include "base/sort.h"
#include "dwarf/code.h"
#include "dwarf/frame.h"
#include "module/layout.h"

#include <elfutils/libdwfl.h>

struct symbol {
    struct name name;
    uint64_t address, size;
    const char *file; /* For a local symbol, the source file that the table names; or NULL. */
    uint8_t type;
    uint8_t strength; /* Of its binding. */
    bool is_local;    /* It is in the first part of the table. */
    bool has_section; /* It is not absolute, and its section is allocated. */
};

struct symbols {
    struct symbol *all; /* In the order of the table. */
    size_t count;
    const struct layout_table *layout;
    struct symbol_entry *sorted;
};

/* Reads the symbols of MODULE, with BIAS taken off their addresses. */
struct symbols *symbols_read(Dwfl_Module *module, uint64_t bias, uint16_t machine,
                             const struct layout_table *layout, struct worker *worker);

/* Finds the symbol, or NULL, for each of COUNT addresses, which are in order. */
void symbols_find_all(const struct symbols *symbols, const uint64_t *addresses, size_t count,
                      struct symbol **found, struct arena *scratch);

/* The address of the first symbol above ADDRESS; UINT64_MAX if there is none. */
uint64_t symbols_next_address(const struct symbols *symbols, uint64_t address);

/* How well the symbols bear out that RANGE is code of that KIND. */
enum code_fit symbols_judge(const struct symbols *symbols, struct range range, enum code_kind kind);
