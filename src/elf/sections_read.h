/* Reading debug sections, which are inflated as they are needed.
 *
 * No thread belongs to a section. Whoever needs bytes that are not there yet
 * inflates the next piece; if another thread is doing just that, it inflates a
 * piece of another section instead of waiting, or failing that, a later piece of
 * the same one: see relay.h. Threads with nothing better to do call
 * sections_work_ahead. So the streams advance on as many processors as there are,
 * and one processor is enough.
 *
 * Bytes are readable before their checksum has been seen. Nothing derived from
 * them may be shown until sections_finish has returned true. */
#pragma once

#include "base/cursor.h"
#include "elf/sections.h"

/* A cursor over SIZE bytes at OFFSET, or as many as there are; a failed one if
 * OFFSET is out of bounds or the bytes cannot be inflated. */
struct cursor sections_read(struct sections *sections, enum section_id id, uint64_t offset,
                            uint64_t size);

/* Whether that would have to inflate anything first. */
bool sections_would_wait(struct sections *sections, enum section_id id, uint64_t offset,
                         uint64_t size);

/* The same as sections_read, to the end of the section. */
static inline struct cursor sections_read_from(struct sections *sections, enum section_id id,
                                               uint64_t offset)
{
    return sections_read(sections, id, offset, UINT64_MAX);
}

/* Where the string at OFFSET will be once its section is inflated; null if out of bounds. */
const char *sections_string(struct sections *sections, enum section_id id, uint64_t offset);

/* Waits until STRING can be read, if it is from sections_string. Returns false if it never can. */
bool sections_await_string(struct sections *sections, const char *string);

/* How many bytes are still to be inflated. */
uint64_t sections_backlog(struct sections *sections);

/* How many threads that could keep busy. */
size_t sections_most_threads(struct sections *sections);

/* Inflates as much of section ID as may be ahead of a reader who is at its start. */
void sections_take_lead(struct sections *sections, enum section_id id);

/* Inflates, the longest job first, for as long as that is possible without waiting. */
void sections_work_ahead(struct sections *sections);

/* Inflates all that is left, if anything was read. Returns false if a stream
 * proved corrupt. Several threads may call it at once. */
bool sections_finish(struct sections *sections);

/* Frees what reading them has taken. */
void sections_close(struct sections *sections);
