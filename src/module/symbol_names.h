/* Finding symbols by name. */
#pragma once

#include "base/shared_arena.h"
#include "frame/demangle.h"
#include "module/symbols.h"

/* Whether a symbol might read as NAME when spelt HOW. An index of demangled names is dear. */
static inline bool symbol_may_read_as(struct text name, enum demangling how)
{
    return how != DEMANGLE_FULL || text_find(name, TEXT(")"));
}

/* One of the symbols that go by a name, in the order of the table. */
struct symbol_match {
    const struct symbol *symbol;
    const struct symbol_match *next;
    uint64_t address; /* The symbol's again, to spare a cache miss. */
};

/* An index of SYMBOLS by their names when spelt HOW, any "@VERSION" aside. It is in MEMORY. */
struct symbol_names *symbol_names_create(const struct symbols *symbols, enum demangling how,
                                         const struct shared_arena *memory, struct worker *worker);

/* Null if there is none. */
const struct symbol_match *symbol_names_find(const struct symbol_names *names, struct text name);

/* The name under which it has symbol number INDEX. */
struct text symbol_names_spelling(const struct symbol_names *names, size_t index);

struct text symbol_without_version(struct text name);

/* The one that NAME means, if nothing else is known: the first with the same
 * version, else with the default one. */
const struct symbol *symbol_match_choose(const struct symbol_match *first, struct text name);

/* The first of SYMBOLS whose size the kernel would print as SIZE; or null. */
const struct symbol *symbol_match_with_size(const struct symbol_match *first, uint64_t size,
                                            const struct symbols *symbols);
