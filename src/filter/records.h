/* What the filters share that print one record for each request. */
#pragma once

#include "filter/filter.h"

struct records {
    struct filter filter;
    struct catalog *catalog;
    struct address_rules rules;
    const struct placed_section *section; /* The one that the rules name. */
    format_function *format;
};

/* Exits if the rules name a section that there is not. */
struct filter *records_create(struct catalog *catalog, const struct address_rules *rules,
                              format_function *format,
                              void (*take)(struct filter *, const struct line *, struct batch *));

/* The address that GNU's and LLVM's tools mean by NUMBER. In a relocatable file, where
 * every section starts at 0, they mean the first code that is long enough. */
uint64_t records_foreign_address(const struct records *records, const struct module *module,
                                 uint64_t number);
