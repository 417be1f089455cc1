/* Names for the stubs of the procedure linkage table (PLT), which has no symbols: puts@plt.
 *
 * Linkers lay the table out in many ways, but every stub jumps through a slot of the global offset
 * table, and the relocation of that slot names the function. This reads the stubs of x86-64, i386,
 * AArch64, Arm, RISC-V and s390x. */
#pragma once

#include "module/binary.h"
#include "module/symbols.h"

/* In order of address. */
struct stubs {
    struct symbol *items;
    size_t count;
};

bool stubs_are_in(const struct placed_section *section);

/* The SYMBOLS name those that call an indirect function of the binary itself. */
struct stubs stubs_read(const struct binary *binary, const struct symbols *symbols,
                        struct arena *home, struct arena *scratch);

/* NULL if there is none. */
struct symbol *stubs_find(struct stubs stubs, uint64_t address);
