/* The part of a module that its main file settles, and that never changes. Only module/ sees it. */
#pragma once

#include "index/file.h"
#include "module/layout.h"
#include "module/module_set.h"

struct binary {
    struct image image;
    struct layout layout;
    uint64_t bias;                /* How far libdwfl has it from its own addresses. */
    struct set_member *relocator; /* Null unless it is relocatable. */
    Dwarf_CFI *call_frames;       /* Null until they are needed, */
    struct call_map *call_map;    /* as is this. */
};
