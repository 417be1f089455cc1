/* Names for the stubs of the procedure linkage table (PLT), which has no symbols: puts@plt.
 *
 * Linkers lay the table out in many ways, but every stub jumps through a slot of the global offset
 * table, and the relocation of that slot names the function. This reads the stubs of x86-64, i386,
 * AArch64, Arm, RISC-V and s390x. */
#pragma once

#include "module/binary.h"
#include "module/symbols.h"

bool stubs_are_in(const struct placed_section *section);

/* In order of address. The SYMBOLS name those that call an indirect function of the
 * binary itself. */
struct symbol_list stubs_read(const struct binary *binary, const struct symbols *symbols,
                              struct arena *home, struct arena *scratch);

/* Null if there is none. */
struct symbol *stubs_find(struct symbol_list stubs, uint64_t address);
