/* Making an index of all that a module knows. Its bytes depend on that alone. */
#pragma once

#include "base/build_id.h"
#include "base/shared_arena.h"
#include "base/sort.h"
#include "frame/source.h"
#include "index/format.h"

struct index_contents {
    uint32_t flags; /* Of enum index_flag. */
    struct build_id build_id;
    struct text skeleton;
    struct survey survey;
    struct symbol_list symbols, stubs;

    /* In order, each address at which the symbol changes, with its place in `symbols` plus one. */
    const struct pair *symbol_spans;
    size_t symbol_span_count;

    /* Where calls end; and in order, the starts and the ends of the returns from a signal. */
    address_vector calls, signal_edges;
};

/* The whole file, in MEMORY. */
struct text index_build(const struct index_contents *contents, const struct shared_arena *memory,
                        struct worker *worker);
