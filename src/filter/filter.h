/* A filter turns lines into requests, and once those are resolved, into output.
 * It is all that differs between a list of addresses, a profile and a crash log. */
#pragma once

#include "input/reader.h"
#include "module/catalog.h"
#include "output/printer.h"

struct filter {
    /* Notes a line, in the batch's arena, and adds its requests, now or by the next seal. */
    void (*take)(struct filter *filter, const struct line *line, struct batch *batch);

    /* Closes the batch, which may have no lines. Returns how many items there are to print. */
    size_t (*seal)(struct filter *filter, struct batch *batch, bool is_last);

    /* Prints the items from FIRST up to END. Unless the filter `is_serial`, several
     * threads do so at once, and the pieces are put in order afterwards. */
    void (*print)(struct filter *filter, const struct printer *printer, size_t first, size_t end);

    /* Prints whatever had to wait for the end of the input. May be NULL. */
    void (*finish)(struct filter *filter, const struct printer *printer);

    bool is_serial;
    size_t batch_size; /* In bytes of input. */
};

/* What the numbers in a list of addresses mean. */
struct address_rules {
    const char *section; /* Offsets in this section, if not NULL. */
    bool has_load_address, file_offsets, return_addresses;
    uint64_t load_address;

    /* For llvm-symbolizer. */
    const char *default_module; /* As a request would name it. */
    uint64_t adjustment;        /* To subtract from each. */
    bool from_module_start;
    bool is_hex; /* Even without 0x. */
};

/* These three print one record for each request. */
struct filter *address_list_create(struct catalog *catalog, const struct address_rules *rules,
                                   format_function *format);
struct filter *gnu_requests_create(struct catalog *catalog, const struct address_rules *rules,
                                   format_function *format);
struct filter *llvm_requests_create(struct catalog *catalog, const struct address_rules *rules,
                                    format_function *format);

struct filter *perf_text_create(struct catalog *catalog);
struct filter *perf_folded_create(struct catalog *catalog);
/* For the style of folded stacks, in which a semicolon parts the frames. */
void perf_folded_escape(struct buffer *out, struct text text);

struct filter *annotate_create(struct catalog *catalog);
