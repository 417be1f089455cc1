/* How answers are to look. Each report heeds the options that it has. */
#pragma once

#include "frame/demangle.h"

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
    /* How names and paths are spelt. */
    enum demangling demangling;
    bool short_names; /* Without template or generic arguments. */
    enum path_style paths;
    const struct prefix_map *prefix_maps;
    size_t prefix_map_count;

    /* What a record has. */
    bool addresses, functions, inlines, pretty;
    uint32_t address_width; /* For an address in no module. */
    struct {
        bool flags, symbols, symbol_sections;
    } eu;
    struct {
        bool plain_names, gnu_places, in_array, is_verbose, ignores_symbols, keeps_tags;
    } llvm;

    /* What is added to a stack. */
    bool source_lines, colour;
    const char *event; /* The one to sum; null for the first. */

    bool has_context;
    uint32_t context; /* Lines on either side; in the LLVM dialect, in all. */
};
