/* How answers are to look. Each format heeds the options that it has. */
#pragma once

#include "output/demangle.h"

enum path_style {
    PATH_JOINED,      /* As eu-addr2line and GNU addr2line join the pieces. */
    PATH_REAL,        /* The same, but a relative compilation directory comes only once. */
    PATH_RELATIVE,    /* Without the compilation directory. */
    PATH_AS_COMPILED, /* The same, even where the line table has it as a directory. */
    PATH_BASE_NAME,
};

struct prefix_map {
    struct text from, to;
};

struct style {
    bool addresses, functions, inlines, flags, symbols, symbol_sections, pretty;
    bool source_lines; /* For perf. */
    bool colour;       /* For annotated logs. */

    /* For llvm-symbolizer. */
    bool plain_names, gnu_places, in_array;

    enum demangling demangling;
    enum path_style paths;
    const struct prefix_map *prefix_maps;
    size_t prefix_map_count;

    /* Adds a name or a path in a form that cannot be taken for anything else. */
    void (*escape)(struct buffer *out, struct text text);

    uint32_t address_width; /* For an address in no module. */
};
