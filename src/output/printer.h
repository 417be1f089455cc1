/* What all formats share: names and paths, each spelt once however often it is
 * printed, and the walk from an answer through its frames. */
#pragma once

#include "output/style.h"
#include "resolve/batch.h"

/* One thread's view of a batch that is being printed. */
struct printer {
    struct buffer *out;
    const struct style *style;
    const struct batch *batch;
    struct worker *worker;
    struct report *report;
};

/* A format adds one record for a request. */
typedef void format_function(const struct printer *printer, const struct request *request);

struct spelling {
    size_t size;
    char data[];
};

const struct spelling *spell_name(const struct printer *printer, struct name *name);
const struct spelling *spell_file(const struct printer *printer, struct source_file *file);

static inline void print_spelling(const struct printer *printer, const struct spelling *spelling)
{
    buffer_add(printer->out, (struct text){spelling->data, spelling->size});
}

/* "??" for NULL, as in the next. */
static inline void print_name(const struct printer *printer, struct name *name)
{
    if (name)
        print_spelling(printer, name->memo ?: spell_name(printer, name));
    else
        BUFFER_ADD(printer->out, "??");
}

static inline void print_file(const struct printer *printer, struct source_file *file)
{
    if (file)
        print_spelling(printer, file->memo ?: spell_file(printer, file));
    else
        BUFFER_ADD(printer->out, "??");
}

/* The path of FILE from another BASE than its unit's directory. */
void print_file_from(const struct printer *printer, struct source_file *file, const char *base);

/* ":LINE", and ":COLUMN" unless that is 0. */
void print_line_and_column(const struct printer *printer, struct place place);

/* "FILE:LINE:COLUMN"; "??:0" if unknown. */
void print_place(const struct printer *printer, struct place place);

/* " (discriminator N)", unless that is 0. */
void print_discriminator(const struct printer *printer, uint32_t discriminator);

/* The source file that the symbol table names for SYMBOL. */
void print_symbol_file(const struct printer *printer, const struct symbol *symbol);

/* If the style has addresses: "0x", the address as it was given, as wide as those of its
 * module, and what parts it from the answer. */
void print_padded_address(const struct printer *printer, const struct request *request);

/* One level of an answer's stack: a function, and a place in it. */
struct level {
    const struct frame *frame; /* NULL if no DIE covers the address. */
    struct place place;
    bool is_innermost;
};

static inline struct level level_first(const struct answer *answer)
{
    return (struct level){answer->location->frame, answer->location->place, true};
}

static inline bool level_is_inlined(const struct level *level)
{
    return level->frame && level->frame->caller;
}

/* Moves out to the caller. Returns false at the outermost level. */
static inline bool level_next(struct level *level)
{
    const struct frame *frame = level->frame;
    if (!frame || !frame->caller)
        return false;
    *level = (struct level){frame->caller, frame->call, false};
    return true;
}

static inline struct level level_last(const struct answer *answer)
{
    struct level level = level_first(answer);
    while (level_next(&level)) {
    }
    return level;
}

static inline struct name *answer_symbol_name(const struct answer *answer)
{
    return answer->symbol ? &answer->symbol->name : NULL;
}

/* Whether LEVEL goes by the ELF symbol although it has a DIE. The name of a nested
 * function, often just "operator()", says little when it stands alone. */
static inline bool level_prefers_symbol(const struct answer *answer, const struct level *level)
{
    return level->is_innermost && answer->symbol && level->frame && level->frame->is_nested;
}

/* What LEVEL is called; NULL if that is unknown. */
static inline struct name *level_name(const struct answer *answer, const struct level *level)
{
    struct name *name = level->frame ? level->frame->name : NULL;
    if (level_is_inlined(level) || (name && !level_prefers_symbol(answer, level)))
        return name;
    return answer_symbol_name(answer);
}

/* The same, as the linker knows it: GCC gives a static C++ function no linkage name. */
struct name *level_linker_name(const struct answer *answer, const struct level *level);
