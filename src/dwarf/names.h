/* What a function is called and where it is declared, gathered along its chain
 * of abstract origins and specifications. */
#pragma once

#include "dwarf/job.h"
#include "dwarf/outline.h"

/* Gives each linkage name in a module one `struct name`, so that a function inlined
 * into a thousand units is demangled once. Shared by all threads. */
struct name_pool *name_pool_create(struct arena *arena);

/* The functions already described for one unit. */
struct function_cache {
    const struct unit *unit;
    struct table functions;
    struct outlines outlines;
};

/* The function at DIE, which has no name if that is no DIE. Null on damage. */
const struct function *function_cache_get(struct function_cache *cache, struct die_ref die,
                                          const struct job *job);

/* Its names, which can be read at once. */
struct function_names function_names_of(struct die_ref die, const struct job *job);

/* Where the function or the variable at DIE is declared, as far as that is known. */
struct place declaration_of(struct die_ref die, const struct job *job);
