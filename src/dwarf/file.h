/* The DWARF of one file, as a list of units that grows as far as it is asked for.
 * Any thread may call these functions. */
#pragma once

#include "base/sort.h"
#include "base/table.h"
#include "dwarf/abbrev.h"
#include "elf/sections.h"

/* The first thing found to be wrong with a module's debug information. */
struct damage {
    atomic_flag claimed;
    const char *problem; /* NULL if nothing is. */
    const char *path;
    enum section_id section;
    uint64_t offset;
};

struct unit_entry {
    uint64_t offset;
    struct unit *unit;
};

struct dwarf_file {
    struct sections *sections;
    struct damage *damage;
    struct dwarf_file *alternate; /* What dwz moved out; NULL if absent. */

    /* The offsets of the units that .debug_aranges lists, as sorted keys. They
     * let the list go on past a unit whose length is damaged. */
    const struct pair *listed;
    size_t listed_count;

    pthread_mutex_t units_lock;
    VECTOR(struct unit_entry) units;
    uint64_t units_end;

    struct shared_table abbrevs, line_programs; /* By offset. */
    struct shared_table line_skimmers;
};

struct dwarf_file *file_create(struct sections *sections, struct damage *damage,
                               struct arena *arena);

/* Records damage, and returns false. */
bool file_damaged(const struct dwarf_file *file, enum section_id section, uint64_t offset,
                  const char *problem);

/* The unit that holds OFFSET of .debug_info; NULL past the last. It may be one
 * whose header is damaged, which then fails to open. */
struct unit *file_unit_at(struct dwarf_file *file, uint64_t offset, struct worker *worker);

bool file_lists_unit(const struct dwarf_file *file, uint64_t offset);

/* The compiled table at OFFSET, which units may share; NULL if it is damaged. */
const struct abbrev_table *file_abbrevs(struct dwarf_file *file, uint64_t offset,
                                        struct encoding encoding, struct worker *worker);
