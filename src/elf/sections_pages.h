/* The pages under a section: getting them ready, and giving them back.
 *
 * A reader that goes through a section once says how far it has come, and the section is then
 * rolling. The pages behind the reader go back to the kernel; or, while the section is still
 * being inflated, they are moved ahead for the inflater to fill. So a few strides serve for a
 * section of any size:
 *
 *     0 ... discarded ... unwanted ... ready ... prepared ... size
 *       gone        to be moved    in use    faulted in    untouched */
#pragma once

#include "elf/sections.h"

/* For a reader who is about to go through a section from its start. */
void sections_start_rolling(struct sections *sections, enum section_id id);

/* Promises that the bytes below OFFSET will not be read again, unless the
 * section is uncompressed, so that their pages can go. */
void sections_give_back(struct sections *sections, enum section_id id, uint64_t offset);

/* Gives SECTION the pages of its next stride: with MAY_RECYCLE, ones that it is done with.
 * The lock is held on entry and exit. */
void pages_prepare(struct sections *sections, struct section *section, bool may_recycle);

/* Gives back the pages of its compressed bytes between two offsets. The lock is held likewise. */
void pages_discard_input(struct sections *sections, const struct section *section, uint64_t start,
                         uint64_t end);
