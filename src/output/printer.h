/* What all reports share: names and paths, each spelt once however often it is printed. */
#pragma once

#include "base/console.h"
#include "base/messages.h"
#include "output/style.h"
#include "resolve/answers.h"

/* One thread's view of a batch that is being printed. */
struct printer {
    struct buffer *out;
    const struct style *style;
    void (*escape)(struct buffer *out, struct text text); /* The report's. */
    const struct batch *batch;
    struct worker *worker;
    struct messages *messages;
    const struct request *request;
    struct excerpts *excerpts;
    struct table
        memos; /* For the report's own use, until its text is written. In the scratch arena. */
};

#define FUNCTION_COLOUR TEXT("\033[1;33m")
#define PLACE_COLOUR TEXT("\033[32m")
#define LINE_COLOUR TEXT("\033[1m")
#define CARET_COLOUR TEXT("\033[1;31m")
#define NO_COLOUR TEXT("\033[m")

static inline void paint(const struct printer *printer, struct text colour)
{
    if (printer->style->colour)
        buffer_add(printer->out, colour);
}

/* Writes the text so far, if it is much. Only for what is printed once the input has ended. */
static inline void printer_spill(const struct printer *printer)
{
    if (printer->out->count >= (size_t)256 * KIB) {
        console_print(buffer_text(printer->out));
        printer->out->count = 0;
    }
}

/* Turns to REQUEST, and returns its answer. Until the next call, only names and paths of that
 * answer may be printed: their spellings are kept in its module. */
static inline struct answer printer_answer(struct printer *printer, const struct request *request)
{
    printer->request = request;
    return request_answer(printer->batch, request);
}

const struct spelling *spell_name(const struct printer *printer, struct name *name);
const struct spelling *spell_file(const struct printer *printer, struct source_file *file);

/* As level_name, except that a symbol that cannot be demangled gives way to the function. */
struct name *readable_level_name(const struct printer *printer, const struct answer *answer,
                                 const struct level *level, enum name_rule rule);

/* The same, as the linker has it; but null where a label may merely come before. */
static inline struct name *sure_level_name(const struct printer *printer,
                                           const struct answer *answer, const struct level *level)
{
    return level->frame || answer_names_function(answer)
               ? readable_level_name(printer, answer, level, NAME_AS_LINKER)
               : nullptr;
}

static inline void print_spelling(const struct printer *printer, const struct spelling *spelling)
{
    buffer_add(printer->out, (struct text){spelling->data, spelling->size});
}

/* "??" for null, as in the next. */
static inline void print_name(const struct printer *printer, struct name *name)
{
    if (name)
        print_spelling(printer, name->memo ?: spell_name(printer, name));
    else
        BUFFER_ADD(printer->out, "??");
}

static inline bool site_symbol_is_mangled(const struct site *site)
{
    return site->symbol.size > 2 && name_looks_mangled(site->symbol.data) && site->kind != CODE_JIT;
}

/* The input's own name for SITE, whose ANSWER that is, as we would spell it. */
void print_site_symbol(const struct printer *printer, const struct site *site,
                       const struct answer *answer);

static inline void print_file(const struct printer *printer, struct source_file *file)
{
    if (file)
        print_spelling(printer, file->memo ?: spell_file(printer, file));
    else
        BUFFER_ADD(printer->out, "??");
}

/* The path of FILE from another BASE than its unit's directory. */
void print_file_from(const struct printer *printer, struct source_file *file, const char *base);

/* The path of FILE, however the style would shorten it. */
void print_whole_path(const struct printer *printer, struct source_file *file);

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
