/* What llvm-symbolizer says of an answer, whichever style it says it in. */
#pragma once

#include "output/printer.h"

/* A level, with the fields that it gives one. */
struct llvm_frame {
    struct level level;
    struct name *name;
    const struct symbol *file_from; /* With no place, a symbol that knows its file. */
    struct maybe start;             /* Only with DETAIL_DECLARATIONS. */
};

struct llvm_frame llvm_frame_first(const struct printer *printer, const struct answer *answer);

/* Returns false after the last. */
bool llvm_frame_next(const struct printer *printer, const struct answer *answer,
                     struct llvm_frame *frame);

static inline struct place llvm_frame_declaration(const struct llvm_frame *frame)
{
    return frame->level.frame ? frame->level.frame->function->declaration : (struct place){};
}

/* Adds the lines around PLACE that the style asks for, if any. */
void llvm_add_context(const struct printer *printer, struct buffer *out, struct place place);

/* The reply to DATA. Zeroed, it is unknown. */
struct llvm_data {
    struct name *name;
    uint64_t start, size;
    struct place declaration;
    const struct symbol *file_from;
};

struct llvm_data llvm_data_of(const struct printer *printer, const struct request *request,
                              const struct answer *answer);
