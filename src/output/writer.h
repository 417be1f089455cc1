/* Running a report over each batch: formatted by all threads, and written in order. */
#pragma once

#include "output/excerpt.h"
#include "output/report.h"

enum { WRITER_SLOTS = 16 };

struct writer {
    const struct report *report;
    const struct style *style;
    struct messages *messages;
    struct profile profile; /* If the report is of one. */

    void *collected;
    struct excerpts excerpts;

    /* These serve every batch. */
    struct writer_slot {
        struct buffer text;
        struct arena arena;
    } slots[WRITER_SLOTS];
};

/* The writer must not move. */
void writer_init(struct writer *writer, const struct report *report, const struct style *style,
                 struct messages *messages);

/* All that the report has to say of a resolved BATCH is written when this returns. A module whose
 * file proves to have changed has its answers taken back, from there on. */
void writer_print(struct writer *writer, struct batch *batch);

/* A printer for asking about the answers of BATCH, once that has been printed. */
struct printer writer_printer(struct writer *writer, const struct batch *batch);

/* Prints what had to wait for the end of the input. */
void writer_finish(struct writer *writer, struct worker *worker);
