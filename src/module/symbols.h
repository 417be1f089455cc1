/* A module's ELF symbols, indexed by address.
 *
 * The symbol for an address is the one that libdwfl would choose by scanning the
 * whole table. Its rule depends on the order of the scan, so the index finds the
 * few symbols that can matter, and applies the rule to those. */
#pragma once

#include "dwarf/code.h"
#include "frame/symbol.h"
#include "module/layout.h"

struct symbols {
    struct symbol *all; /* In the order of the table. */
    size_t count;
    const struct layout *layout;
    struct symbol_entry *sorted;
};

/* An index, in HOME, of ALL the COUNT symbols of a table. */
struct symbols *symbols_index(struct symbol *all, size_t count, const struct layout *layout,
                              struct arena *home, struct arena *scratch);

/* Finds the symbol, or null, for each of COUNT addresses, which are in order. */
void symbols_find_all(const struct symbols *symbols, const uint64_t *addresses, size_t count,
                      struct symbol **found, struct arena *scratch);

/* The same for one address, of the symbols that have a size. */
struct symbol *symbols_find_sized(const struct symbols *symbols, uint64_t address,
                                  struct arena *scratch);

/* In order, each address at which that finds another symbol, with its place in `all` plus one, or
 * zero for none. */
struct pair *symbols_list_spans(const struct symbols *symbols, size_t *count, struct arena *home,
                                struct arena *scratch);

/* The most public of the indirect functions whose resolver is at ADDRESS, or null. */
const struct symbol *symbols_find_indirect(const struct symbols *symbols, uint64_t address);

/* The address of the first symbol above ADDRESS; UINT64_MAX if there is none. */
uint64_t symbols_next_address(const struct symbols *symbols, uint64_t address);

/* The same, of those that the kernel keeps. */
uint64_t symbols_next_in_kallsyms(const struct symbols *symbols, uint64_t address);

/* How well the symbols bear out that RANGE is that FUNCTION; or if that is null, code. */
enum code_fit symbols_fit(const struct symbols *symbols, struct range range,
                          const struct function_names *function, struct arena *scratch);
