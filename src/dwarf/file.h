/* The DWARF of one file, and what its units share. Any thread may call these functions. */
#pragma once

#include "base/shared_arena.h"
#include "base/sort.h"
#include "base/table.h"
#include "dwarf/abbrev.h"
#include "elf/sections_read.h"
#include "frame/source.h"

/* What all the files of one engine share. */
struct file_owner {
    const struct shared_arena *memory; /* The module's. */
    atomic_flag is_damage_claimed;
    struct source_damage damage;
};

struct unit_entry {
    uint64_t offset;
    struct unit *unit;
};

struct unit_file {
    struct sections *sections;
    struct file_owner *owner;
    struct unit_file *alternate; /* What dwz moved out; null if absent. */

    /* The offsets of the units that have a set in .debug_aranges, as sorted keys. */
    const struct pair *arange_sets;
    size_t arange_set_count;

    /* See unit_list.h. */
    pthread_mutex_t units_lock;
    VECTOR(struct unit_entry) units;
    uint64_t units_end;

    struct shared_table abbrevs, line_programs; /* By offset. */
    struct shared_table line_skimmers;
};

struct unit_file *file_create(struct sections *sections, struct file_owner *owner,
                              struct arena *arena);

/* Where WORKER puts whatever is to last as long as the module. */
static inline struct arena *file_arena(const struct unit_file *file, const struct worker *worker)
{
    return shared_arena_part(file->owner->memory, worker);
}

/* Records damage, and returns false. */
bool file_damaged(const struct unit_file *file, enum section_id section, uint64_t offset,
                  const char *problem);

/* Entry INDEX of the table of SIZE-byte entries at BASE in a section. */
bool file_read_indexed(const struct unit_file *file, enum section_id section, uint64_t base,
                       uint64_t index, uint8_t size, uint64_t *entry);

/* A STRING of FILE or of its alternate, for whoever must read it before the query is done.
 * Null if it is null, or cannot be inflated. */
const char *file_await_string(const struct unit_file *file, const char *string);

bool file_has_arange_set(const struct unit_file *file, uint64_t offset);

/* The compiled table at OFFSET, which units may share; null if it is damaged. */
const struct abbrev_table *file_abbrevs(struct unit_file *file, uint64_t offset,
                                        struct encoding encoding, struct worker *worker);
