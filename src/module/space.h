/* An address space: one file, an archive, a process, a core dump or a kernel.
 * libdwfl knows how to find the modules in each. Only for the main thread. */
#pragma once

#include "module/module.h"

enum space_kind {
    SPACE_FILE,
    SPACE_CORE,
    SPACE_PROCESS,
    SPACE_MAPS,
    SPACE_KERNEL,
    SPACE_OFFLINE_KERNEL,
};

struct space_spec {
    enum space_kind kind;
    const char *executable; /* For a file or a core. */
    const char *argument;   /* The core, process ID, maps file or kernel release. */
};

struct space {
    struct context *context;
    Dwfl_Callbacks callbacks;
    char *debuginfo_path;
    Dwfl *dwfl;
    Elf *core;
    pthread_mutex_t lock;
    uint64_t offset; /* What libdwfl adds to the space's addresses. */
    VECTOR(struct module *) modules;
    bool is_one_file; /* Its addresses are those of its only module. */
};

/* Each returns NULL on failure, with the reason in *PROBLEM. */
struct space *space_open(struct context *context, const struct space_spec *spec,
                         const char **problem);

/* The space of a file that a search has found. Takes its descriptor over. */
struct space *space_adopt(struct context *context, struct found *found, const char **problem);

/* The module at *ADDRESS, which becomes the module's address; or NULL. */
const struct module_ref *space_find(struct space *space, uint64_t *address);

/* The space's address for one of MODULE's. */
uint64_t space_address(const struct space *space, const struct module *module, uint64_t address);

/* How many hex digits its addresses have. */
uint32_t space_address_width(struct space *space);
