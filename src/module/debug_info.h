/* All that a module has beyond its binary: its debug files, its source, its symbols, and the
 * memory that they and their answers are in. A module throws this away whole, and loads it anew,
 * when a file has changed or has turned up. Only module/ sees it. */
#pragma once

#include "base/clock.h"
#include "base/shared_arena.h"
#include "frame/source.h"
#include "module/stubs.h"
#include "module/symbol_names.h"
#include "module/symbol_table.h"

struct debug_info {
    struct binary *binary;
    struct finder *finder;
    struct shared_arena memory;

    const struct image *file; /* The DWARF's, or the index: `separate`, or else the binary's. */
    struct image separate, alternate;
    struct split_files *split_files; /* Null unless the source is DWARF. */
    struct debug_info *replaced;     /* An index that was given up, and is closed with this. */
    uint64_t bias;                   /* What to add to an address to get that file's. */
    struct source *source;           /* Null if there is none. */
    bool is_damaged;                 /* It may be for that reason. */

    enum { LACKS_NOTHING, LACKS_DEBUG_FILE, LACKS_ALTERNATE } lacks;
    struct retry retry;

    pthread_mutex_t symbols_lock;
    struct symbol_table symbol_table;
    struct symbol_list stubs; /* Its items are null until they are asked for. */
    struct symbol_names *symbol_names[DEMANGLING_COUNT];
};

static inline bool debug_info_is_index(const struct debug_info *info)
{
    return info->source && image_index(info->file);
}

/* Finds the debug files of BINARY, which may mean downloading them; or unless it NEEDS_DWARF, an
 * index. */
struct debug_info *debug_info_load(struct binary *binary, struct finder *finder, bool needs_dwarf,
                                   struct worker *worker);
void debug_info_close(struct debug_info *info);

/* Whether a file that it lacks is there now. It looks only if it is time to retry. */
bool debug_info_could_improve(struct debug_info *info, struct worker *worker);

/* They are read on first need. Any thread may ask. */
const struct symbols *debug_info_symbols(struct debug_info *info, struct worker *worker);

/* So are they. One thread at a time may ask. */
struct symbol_list debug_info_stubs(struct debug_info *info, struct worker *worker);

/* The first of its own files that IS_INTACT denies, or null. Of split DWARF, it tries only the
 * files that are in use. Any thread may ask. */
const struct image *debug_info_changed_file(const struct debug_info *info,
                                            typeof(watch_is_intact) *is_intact);
