/* What perf means by the name of a DSO. */
#pragma once

#include "input/perf/syntax.h"
#include "space/raw_frame.h"

struct perf_module {
    struct module_claim claim;
    bool is_in_kernel; /* vmlinux or a module, by whatever name. */
};

struct perf_module perf_module_of(struct text dso);

/* Returns false for a mapping that no frame could need. */
bool perf_mapping_convert(const struct perf_mapping *mapping, struct raw_mapping *raw);
