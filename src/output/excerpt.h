/* --context: the source code around a place. */
#pragma once

#include "output/printer.h"

/* The source files of one batch. Zeroed, it is empty. */
struct excerpts {
    struct table by_file, by_path;
    struct arena arena;
};

void excerpts_clear(struct excerpts *excerpts);

/* Reads FILE, which is null or of the answer in hand. This and the next are for the main thread. */
void excerpts_add(const struct printer *printer, const struct source_file *file);

/* Reads all the files that the answers of the printer's batch are in. */
void excerpts_add_all(struct printer *printer);

struct excerpt {
    const struct text *lines; /* Without their endings. Null if there is no source to be had. */
    uint32_t first, count;
};

/* Of the lines from FIRST to LAST of FILE, which may be null, those that it has. */
struct excerpt excerpt_of(const struct printer *printer, const struct source_file *file,
                          uint64_t first, uint64_t last);

/* Those that the style asks for around PLACE; none unless the file has that line. */
struct excerpt excerpt_around(const struct printer *printer, struct place place);

/* Adds a LINE of source code so that it stays text, but for its tabs. */
void excerpt_add_line(struct buffer *out, struct text line);

void print_any_excerpt(const struct printer *printer, struct place place, size_t indent,
                       struct text ending);

/* Prints what the style asks for, if anything, with the line and the column marked. */
static inline void print_excerpt(const struct printer *printer, struct place place, size_t indent,
                                 struct text ending)
{
    if (printer->style->has_context)
        print_any_excerpt(printer, place, indent, ending);
}
