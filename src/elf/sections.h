/* The debug sections of one file, inflated as they are needed.
 *
 * No thread belongs to a section. Whoever needs bytes that are not there yet
 * inflates the next piece; if another thread is doing just that, it inflates a
 * piece of another section instead of waiting. Threads with nothing better to do
 * call sections_work_ahead. So the streams advance side by side on as many
 * processors as there are, and one processor is enough.
 *
 * Bytes are readable before their checksum has been seen. Nothing derived from
 * them may be shown until sections_finish has returned true. */
#pragma once

#include "base/pool.h"
#include "elf/image.h"
#include "elf/inflater.h"

#include <stdatomic.h>

enum section_id {
    SECTION_INFO,
    SECTION_ABBREV,
    SECTION_ADDR,
    SECTION_ARANGES,
    SECTION_CU_INDEX,
    SECTION_LINE,
    SECTION_LINE_STR,
    SECTION_RANGES,
    SECTION_RNGLISTS,
    SECTION_STR,
    SECTION_STR_OFFSETS,
    SECTION_COUNT
};

struct section {
    const uint8_t *data;
    uint64_t size;
    _Atomic uint64_t ready; /* This many bytes have been inflated. */

    /* The rest is under the lock. */
    const char *problem; /* Why the section, or the rest of it, is unusable. */
    struct packed packed;
    struct inflater *inflater;
    bool busy;
    uint64_t awaited;   /* The furthest that any thread has had to wait for. */
    uint64_t prepared;  /* The pages below this offset have been faulted in. */
    bool rolling;       /* Pages are being given back. */
    uint64_t unwanted;  /* The bytes below this offset will not be read again, */
    uint64_t discarded; /* and those below this one are gone. */
};

struct sections {
    const char *path;
    bool big_endian;
    bool mapped;
    atomic_bool touched;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    struct section all[SECTION_COUNT];
};

/* Finds the debug sections of IMAGE, which must outlive them: with SPLIT, the
 * ones whose names end in .dwo. Reads none of them. */
struct sections *sections_of(const struct image *image, bool split, struct arena *arena);

/* A set with no sections yet. */
struct sections *sections_create(const char *path, bool big_endian, struct arena *arena);

/* A compressed section takes room in ARENA. */
void sections_add(struct sections *sections, enum section_id id, struct packed packed,
                  struct arena *arena);

/* Whether IMAGE has any units to read. */
bool sections_exist(const struct image *image);

/* As in ".debug_%s". */
const char *section_name(enum section_id id);

/* Adds a part of section ID of the finished WHOLE. Returns false if it has no such part. */
bool sections_add_part(struct sections *sections, const struct sections *whole, enum section_id id,
                       uint64_t offset, uint64_t size);

/* A cursor over SIZE bytes at OFFSET, or as many as there are; a failed one if
 * OFFSET is out of bounds or the bytes cannot be inflated. */
struct cursor sections_read(struct sections *sections, enum section_id id, uint64_t offset,
                            uint64_t size);

/* The same, to the end of the section. */
static inline struct cursor sections_read_from(struct sections *sections, enum section_id id,
                                               uint64_t offset)
{
    return sections_read(sections, id, offset, UINT64_MAX);
}

/* Where the string at OFFSET will be once its section is inflated; NULL if out of bounds. */
const char *sections_string(struct sections *sections, enum section_id id, uint64_t offset);

/* How many bytes are still to be inflated. */
uint64_t sections_backlog(struct sections *sections);

/* Inflates as much of section ID as may be ahead of a reader who is at its start.
 * Returns whether any was left to do. */
bool sections_take_lead(struct sections *sections, enum section_id id);

/* Inflates, the longest job first, for as long as that is possible without waiting. */
void sections_work_ahead(struct sections *sections);

/* Promises that the bytes below OFFSET will not be read again, unless the
 * section is uncompressed, so that their pages can go. */
void sections_give_back(struct sections *sections, enum section_id id, uint64_t offset);

/* Inflates all that is left, if anything was read. Returns false if a stream
 * proved corrupt. Several threads may call it at once. */
bool sections_finish(struct sections *sections);
