/* What a module's code says of an address that is meant to be a return address. */
#pragma once

#include "base/base.h"

enum call_end {
    CALL_ENDS_HERE,
    NO_CALL_ENDS_HERE,
    NOT_AFTER_CODE,
    CALL_UNKNOWN, /* The file has no code, or it is for a machine that we cannot read. */
};

/* See call_map.h. */
struct call_map {
    uint64_t start; /* Of the first page that has code. */
    uint64_t page_count;
    double pass_rate;         /* The share of instructions' addresses that seem to follow a call. */
    const uint64_t **columns; /* For each place in the page; null until it is asked for. */
};
