/* The address space that the options name: one file, an archive, a process, a core dump or a
 * kernel. Its modules are pinned, and it is never closed. Only for the main thread. */
#pragma once

#include "module/catalog.h"
#include "space/ref.h"

struct module_set;

enum space_kind {
    SPACE_FILE,
    SPACE_BUILD_ID,
    SPACE_CORE,
    SPACE_PROCESS,
    SPACE_MAPS,
    SPACE_KERNEL,
    SPACE_OFFLINE_KERNEL,
};

struct space_spec {
    enum space_kind kind;
    const char *executable;  /* For a file or a core. */
    const char *argument;    /* The build ID, core, process ID, maps file or kernel release. */
    enum artifact preferred; /* What to ask a server for first. */
    bool is_unwound;
};

/* Returns null on failure, with a whole message in *PROBLEM for the caller to free. */
struct space *space_open(struct catalog *catalog, const struct space_spec *spec, char **problem);

/* If the space is one file, and so has that module's addresses, the module; else null. */
const struct module_ref *space_only_module(const struct space *space);

/* Null if it is one file. */
struct module_set *space_set(const struct space *space);

size_t space_count(const struct space *space);

/* Module number INDEX, which is loaded on first need. */
const struct module_ref *space_module(struct space *space, size_t index);

/* The one that the kernel would call NAME; or null. */
const struct module_ref *space_module_named(struct space *space, struct text name);

/* The number of a module before which none has a symbol that reads as NAME when spelt HOW;
 * the count, if none has. Modules are read only as far as that. */
size_t space_first_with_symbol(struct space *space, struct text name, enum demangling how);

/* The module at *ADDRESS, which becomes the module's address; or null. */
const struct module_ref *space_find(struct space *space, uint64_t *address);

/* The space's address for one of module number INDEX. */
uint64_t space_address(const struct space *space, size_t index, uint64_t address);

/* How many hex digits its addresses have. */
uint32_t space_address_width(struct space *space);
