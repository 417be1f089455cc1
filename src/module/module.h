/* module/: a binary with its symbols and its source of locations.
 *
 *     catalog        the modules that are open, and closing them under limits
 *     open           from a file to a module
 *     module         this interface (with questions), which is all that other folders see of
 *       binary         the main file, its layout, its instructions, call_map and signals, and
 *       debug_info     the rest: debug files, the source, split_files, and the symbols
 *                      (symbol_table reads them, symbols finds them by address, symbol_names
 *                      by name, and stubs adds those of the PLT)
 *       indexing       gathers all of that for an index (with skeleton)
 *     module_set     what only libdwfl can load
 *
 * A module's addresses are link-time ones, as `-e` takes them; a relocatable file has its sections
 * laid out end to end. It owns its memory and mappings. Whatever it gives out lasts until the end
 * of the batch, and no longer: between batches it may be closed, or load its debug files anew.
 *
 * Functions are for the main thread, unless they take a worker or say otherwise. */
#pragma once

#include "find/finder.h"
#include "frame/source.h"
#include "module/call_end.h"
#include "module/facts.h"
#include "module/layout.h"
#include "module/symbol_names.h"

/* What a module takes up. */
struct footprint {
    size_t memory; /* Not counting the pages of files, which the kernel can take back. */
    size_t files;  /* That it has mapped. */
};

/* So much may stay open between batches, and a batch may add as much again. The largest module
 * does not count towards the memory: closing it whenever another is asked would mean loading it
 * again and again. */
enum { MAX_MODULES = 4096, MAX_MODULE_MEMORY = 1024 * MIB };

/* What the modules of a run share. */
struct loader {
    struct finder finder;
    struct worker *worker; /* The main thread's. */
    _Atomic uint64_t units_swept;

    uint64_t batch_number; /* From 1. */
    struct intake {
        size_t modules;         /* That this batch has opened, or failed to. */
        size_t memory, largest; /* That those it has loaded are expected to take. */
        bool is_crowded;        /* So the batch should end. */
    } in_batch;
};

struct module_set;
struct set_member;

/* The module in a linked IMAGE, which it takes over. */
struct module *module_of_image(struct loader *loader, const struct image *image);

/* The module that MEMBER is; null if its file cannot be had. If it OWNS_SET, that is closed with
 * it; otherwise the set must outlast it. */
struct module *module_of_member(struct loader *loader, struct set_member *member, bool owns_set);

void module_close(struct module *module);

/* Any thread may ask for these two, and read them. */
/* For files without build IDs: whether DEBUG, which has no code, was split off from BINARY. That
 * goes by the checksum in the binary's debug link; or if it has neither that nor DWARF, by where
 * their code is. */
bool module_is_debug_file_of(struct module *debug, struct module *binary);

const struct module_facts *module_facts(const struct module *module);
struct layout *module_layout(struct module *module);

struct footprint module_footprint(const struct module *module);

/* Readies it for this batch: finds its debug files, which may mean downloading them, or looks
 * again for those that it lacks. Returns false if its binary has changed, and it is of no more
 * use. The functions from here on need this to have returned true. */
bool module_prepare(struct module *module);

/* The same, in the midst of a batch in which a file of its has changed. Whatever it has given out
 * is void. */
bool module_prepare_again(struct module *module);

/* Its source's, or zero if it has none. */
uint64_t module_source_size(const struct module *module);

/* Whether it would have a source, but for damage. */
bool module_is_damaged(const struct module *module);

/* Answers QUERY. One thread at a time may. */
void module_locate(struct module *module, const struct source_query *query, struct worker *worker);

/* The same, for a last query, and in far less memory. It uses the module up: the answers stay for
 * this batch, but a later one would have to load everything again. */
void module_consume(struct module *module, const struct source_query *query, struct worker *worker);

/* The locals of an outermost FRAME that module_locate has given. One thread at a time may ask. */
struct locals module_locals(struct module *module, const struct frame *frame,
                            struct worker *worker);

/* Where the variable is declared that starts at ADDRESS. One thread at a time may ask. */
struct place module_declaration(struct module *module, uint64_t address, struct worker *worker);

/* Starts on what any query will need. It may run on another thread, beside any of these
 * functions. */
void module_anticipate(struct module *module);

/* Reports the first damage that its source has met. If that is an index, and the DWARF can be
 * found, it turns to that and returns true: the query is then worth asking again. */
bool module_report_damage(struct module *module);

/* Turns from an index to the DWARF, as locals need. Returns whether it has. */
bool module_leave_index(struct module *module);

/* The path of its debug file, if that has .debug_frame; else null. */
const char *module_call_frames_file(struct module *module);

/* Whether an index would have saved much of the time that it has taken. */
bool module_needs_index(const struct module *module);

/* Prepares and consumes it, and must be the first thing asked. Sets *INDEX to the bytes of its
 * index and returns null, or returns why there can be none. Both last as answers do. */
const char *module_make_index(struct module *module, struct text *index);

/* If so, a query gives its symbols, and only the main thread may ask for the whole table. */
bool module_has_indexed_symbols(const struct module *module);

bool module_has_read_symbols(const struct module *module);
const struct symbols *module_symbols(struct module *module, struct worker *worker);

/* Of COUNT addresses in order, gives those in a stub of the PLT its name as their symbol. */
void module_name_stubs(struct module *module, const uint64_t *addresses, size_t count,
                       struct symbol **symbols, struct worker *worker);

const struct symbol_names *module_symbol_names(struct module *module, enum demangling how);

/* The symbols that read as NAME in the first spelling in which any do; or null. */
const struct symbol_match *module_find_symbols(struct module *module, struct text name);

/* Memory that goes when its answers do. */
struct arena *module_arena(struct module *module, const struct worker *worker);

/* An address as libdwfl would give it relative to something: to the start of a module that can
 * move, with "" as the *BASE, or to a section of a relocatable one. Returns false if it would
 * not. Any thread may ask. */
bool module_relative_address(const struct module *module, uint64_t *address, const char **base);

/* These need no module_prepare. */

/* Whether its binary seems to be as it was, which the next four need. */
bool module_is_sound(struct module *module);

enum call_end module_call_end(const struct module *module, uint64_t address);

/* See call_map.h. */
struct call_map *module_call_map(struct module *module);
const uint64_t *module_call_column(struct module *module, uint64_t offset);

/* Whether ADDRESS is where a signal handler returns to. The frame after that one was
 * interrupted, and its address is no return address. */
bool module_returns_from_signal(struct module *module, uint64_t address);

/* Holds its files open from now on, which makes the next function cheaper and surer. */
void module_hold_files(struct module *module);

/* The path of a file of its that has been written to, or null. If there is one, nothing that
 * the module has said in this batch can be trusted. Any thread may ask. */
const char *module_changed_file(struct module *module);

/* How many files that checks. */
size_t module_watched_count(const struct module *module);

/* Returns whether its binary is known to have changed. Otherwise, it sees to it that the next
 * batch to prepare it has debug files that have not. */
bool module_is_spoilt(struct module *module);
