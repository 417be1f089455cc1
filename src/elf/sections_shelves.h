/* Parts of an inflated section that give their pages back until they are needed.
 *
 * They are chosen before the section is inflated, so that the inflater can be saved as it comes to
 * each. One that is brought back stays for a while, and for good if that happens often. */
#pragma once

#include "elf/sections.h"

struct shelf {
    uint64_t start, end;

    /* The rest is not for the caller. */
    struct sections *sections;
    struct section *section;
    pthread_mutex_t lock;
    atomic_bool is_away;
    uint32_t returns;
    struct checkpoint *checkpoint; /* Null if there is none, and then it cannot be put away. */
    uint64_t checkpoint_offset;
    STAILQ_ENTRY(shelf) link;
};

/* The COUNT SHELVES are in order, do not overlap, and last as long as the sections. Once only, and
 * only for zlib. */
void shelves_plan(struct sections *sections, enum section_id id, struct shelf *shelves,
                  size_t count);

/* Saves the inflater for those that start in the next SIZE bytes. The caller is the lead. */
void shelves_save(struct section *section, size_t size);

/* It has been inflated, and no thread is reading it. */
void shelf_put_away(struct shelf *shelf);

void shelf_bring_back(struct shelf *shelf);

/* Any thread may call this, and must before it reads there. */
static inline void shelf_need(struct shelf *shelf)
{
    if (shelf && shelf->is_away)
        shelf_bring_back(shelf);
}

/* While no thread is reading: puts away again all but the last few that were brought back. With
 * KEEPS_ALL, those stay for good instead. */
void shelves_tidy(struct sections *sections, enum section_id id, bool keeps_all);

void shelves_close(struct section *section);
