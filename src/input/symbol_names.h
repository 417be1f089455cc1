/* Finding a module's symbols by name. Only for the main thread. */
#pragma once

#include "module/module.h"
#include "output/demangle.h"

/* One of the symbols that go by a name, in the order of the table. */
struct namesake {
    const struct symbol *symbol;
    const struct namesake *next;
    uint64_t address; /* The symbol's again, to spare a cache miss. */
};

/* The symbols that read as NAME when spelt so, any "@VERSION" aside; or NULL. */
const struct namesake *symbols_named(struct module *module, struct text name, enum demangling how);

/* The same, for a name that may be spelt in any way. */
const struct namesake *symbols_named_anyhow(struct module *module, struct text name);

/* The one that NAME means, if nothing else is known: the first with the same
 * version, else with the default one. */
const struct symbol *namesake_choose(const struct namesake *first, struct text name);

/* The first whose size the kernel would print as SIZE; or NULL. */
const struct symbol *namesake_with_size(const struct module *module, const struct namesake *first,
                                        uint64_t size);
