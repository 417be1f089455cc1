/* Printing a batch: formatted by all threads, written in order. */
#pragma once

#include "filter/filter.h"

enum { WRITER_SLOTS = 16 };

/* Zeroed, but for its first three fields, it is ready. Its buffers serve every batch. */
struct writer {
    const struct style *style;
    struct filter *filter;
    struct report *report;
    struct buffer slots[WRITER_SLOTS];
};

/* Prints the filter's COUNT items. All is written when it returns, or the process has ended. */
void writer_print(struct writer *writer, const struct batch *batch, size_t count,
                  struct worker *worker);

/* Prints what the filter has to say at the end. */
void writer_finish(struct writer *writer, struct worker *worker);
