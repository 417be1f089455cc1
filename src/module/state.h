/* The inside of a module, for module.c, which loads and watches its files, and questions.c. */
#pragma once

#include "module/debug_info.h"
#include "module/facts.h"

struct module {
    struct loader *loader;
    struct module_facts facts;
    struct arena arena; /* For the layout. */
    struct binary binary;
    struct module_set *own_set;
    uint16_t moved_type; /* As libdwfl has it: ET_DYN for a moved kernel, ET_NONE if dumped. */
    bool is_truncated, holds_files;
    uint32_t checksum; /* Of its main file; zero until it is needed. */

    uint64_t batch_number; /* The last that it was prepared for. */
    _Atomic(struct debug_info *) debug;
    bool is_consumed;
    size_t units_swept;
    _Atomic(const struct image *) changed;
};
