/* A binary together with its debug files.
 *
 * Its addresses are link-time ones, as `-e` takes them; a relocatable file has its
 * sections laid out end to end. A module loads in stages, each on first need, and
 * lasts until the process ends. Only the main thread may open or prepare one. */
#pragma once

#include "dwarf/dwarf.h"
#include "module/search.h"
#include "module/symbols.h"

/* Why an address has no source line. */
enum miss {
    MISS_NONE,
    MISS_BAD_INPUT,
    MISS_NO_MODULE,
    MISS_BUILD_ID_MISMATCH,
    MISS_NO_DEBUG_INFO,
    MISS_DAMAGED,
    MISS_NOT_COVERED,
    MISS_COUNT
};

/* Loading moves code by whole pages, so these bits of an address stay as they are. */
enum { PAGE_MASK = 0xfff };

/* What the modules of a run share. */
struct context {
    struct search search;
    struct report *report;
    struct worker *worker; /* The main thread's. */
    uint32_t module_count;
};

/* A module as the input names it. Several names may lead to one module. */
struct module_ref {
    const char *name;
    struct text build_id;  /* Empty if unknown. */
    struct module *module; /* NULL if there is none, for the reason in `miss`. */
    enum miss miss;
};

struct module {
    struct context *context;
    uint32_t number; /* They count from 0, without gaps. */
    struct module_ref self;
    Dwfl_Module *handle;
    pthread_mutex_t *handle_lock; /* libdwfl is for one thread at a time. */
    bool is_in_core;
    int offered_descriptor; /* The debug file, while libdwfl may ask for it. */

    /* Once open. */
    bool is_open;
    struct image main; /* Has no `elf` if the file cannot be had. */
    uint64_t bias;     /* What libdwfl adds to the module's addresses. */
    uint64_t low, high;
    uint16_t type; /* As libdwfl has it: ET_DYN for a moved kernel, ET_NONE if read from a core. */
    struct layout_table layout;
    VECTOR(GElf_Phdr) segments;

    /* Once prepared. */
    bool is_prepared, is_damaged;
    bool has_changed; /* Nothing in its files can be trusted any more. */
    struct image debug, alternate;
    struct dwarf *dwarf;   /* NULL if there is none. */
    uint64_t dwarf_offset; /* What to add to an address to get the DWARF's. */
    uint64_t symbol_error; /* How far libdwfl misplaces the debug file's symbols. */

    struct symbols *symbols;
    struct symbol_names *symbol_names[3]; /* See input/symbol_names.h. */
};

/* Makes the module for HANDLE. OFFSET is how far from address 0 libdwfl has put
 * it, if it is relocatable. */
struct module *module_create(struct context *context, Dwfl_Module *handle,
                             pthread_mutex_t *handle_lock, uint64_t offset);

/* Reads the headers of the main file. Returns whether there is one. */
bool module_open(struct module *module);

/* Finds the debug files, which may mean downloading them. */
void module_prepare(struct module *module);

/* Of a prepared module. Any thread may ask. */
const struct symbols *module_symbols(struct module *module, struct worker *worker);

/* Makes the next function cheaper, at the price of a descriptor or two. */
void module_watch(struct module *module);

/* Returns whether its files are still as they were, and reports once if not. */
bool module_is_intact(struct module *module);

/* Reports, once, any damage that the engine has met. */
void module_report_damage(struct module *module);

/* The address just past the end counts too: it may be a return address. */
static inline bool module_holds(const struct module *module, uint64_t address)
{
    return address >= module->low && address <= module->high;
}

/* How many hex digits its addresses have. */
static inline uint32_t module_address_width(const struct module *module)
{
    return module->main.header.e_ident[EI_CLASS] == ELFCLASS32 ? 8 : 16;
}

/* Converts an offset in the main file. Returns false if no segment loads it. */
bool module_address_of_offset(const struct module *module, uint64_t offset, uint64_t *address);

/* Whether ADDRESS is where a signal handler returns to. The frame after that one was
 * interrupted, and its address is no return address. Only for the main thread. */
bool module_returns_from_signal(const struct module *module, uint64_t address);
