/* The debug sections of one file. Their bytes are to be had through sections_read.h. */
#pragma once

#include "base/arena.h"
#include "base/lock.h"
#include "elf/packed.h"

#include <stdatomic.h>
#include <sys/queue.h>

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

/* See sections_shelves.h. */
struct shelves {
    struct shelf *all;
    size_t count, passed;
    STAILQ_HEAD(, shelf) returned;
    uint64_t returned_size;
};

struct section {
    const uint8_t *data;
    uint64_t size;
    _Atomic uint64_t ready; /* This many bytes have been inflated. */

    /* The rest is under the lock. */
    const char *problem; /* Why the section, or the rest of it, is unusable. */
    struct packed packed;
    struct relay *relay; /* While it is being inflated. */
    bool busy;           /* Some thread is leading that. */
    uint64_t awaited;    /* The furthest that any thread has had to wait for. */

    /* See sections_pages.h. */
    bool rolling;
    uint64_t discarded, unwanted, prepared;

    struct shelves shelves;
};

struct sections {
    const char *path;
    bool big_endian;
    bool is_mapped;
    atomic_bool touched;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    struct section all[SECTION_COUNT];
};

/* A set with no sections yet. */
struct sections *sections_create(const char *path, bool big_endian, struct arena *arena);

/* A compressed section takes room in ARENA. */
void sections_add(struct sections *sections, enum section_id id, struct packed packed,
                  struct arena *arena);

/* ".debug_info", say. */
const char *section_name(enum section_id id);

/* Adds a part of section ID of the finished WHOLE. Returns false if it has no such part. */
bool sections_add_part(struct sections *sections, const struct sections *whole, enum section_id id,
                       uint64_t offset, uint64_t size);
