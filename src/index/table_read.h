/* The rows of an index's tables. A block is unpacked when a row of it is first asked for. */
#pragma once

#include "base/shared_arena.h"
#include "frame/source.h"
#include "index/container.h"

#include <zstd.h>

/* What the threads that read one index share. */
struct tables {
    const struct container *container;
    const struct shared_arena *memory;
    _Atomic(struct unpacked *) *blocks[PART_COUNT];
    atomic_flag is_damage_claimed;
    struct source_damage damage;
};

void tables_init(struct tables *tables, const struct container *container,
                 const struct shared_arena *memory, struct worker *worker);

/* Records damage in a block, and returns false. */
bool tables_damaged(struct tables *tables, enum part_kind kind, uint64_t offset);

/* One thread's use of them. */
struct reading {
    struct tables *tables;
    struct worker *worker;
    struct arena *arena; /* Its part of their memory. */
    enum detail detail;
    struct wording wording;
    ZSTD_DCtx *zstd;
    bool has_failed; /* Something that was asked for is damaged. It is the caller's to clear. */
};

struct reading reading_start(struct tables *tables, const struct source_query *query,
                             struct worker *worker);
void reading_end(struct reading *reading);

struct row_ref {
    const union cell *cells; /* Null on damage. */
    _Atomic(void *) *made;   /* For whatever the caller makes of them; null at first. */
};

struct row_ref table_row(struct reading *reading, enum part_kind kind, uint64_t number);

/* How many rows of a table of one column are at most KEY. *LAST is the last of them, if that is in
 * the block where KEY would be. */
uint64_t table_rank(const struct container *container, enum part_kind kind, uint64_t key,
                    struct maybe *last);
