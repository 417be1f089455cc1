/* What perf means by the name of a DSO. */
#pragma once

#include "input/perf/syntax.h"
#include "resolve/batch.h"

#define PERF_KERNEL_NAME "[kernel.kallsyms]"

struct perf_module {
    struct module_claim claim;
    enum code_kind kind; /* The kernel's is vmlinux or a module, by whatever name. */
};

struct perf_module perf_module_of(struct text dso);

/* Returns false for a mapping that no frame could need. */
bool perf_mapping_convert(const struct perf_mapping *mapping, struct raw_mapping *raw);
