/* All that a report may ask of a resolved batch. Any thread may ask. */
#pragma once

#include "resolve/batch.h"

static inline struct answer request_answer(const struct batch *batch, const struct request *request)
{
    return (struct answer){request->address, &batch->locations[request->slot],
                           batch->symbols[request->slot]};
}

/* The request of SITE; if it has none, one that has no answer. */
static inline const struct request *site_request(const struct batch *batch, const struct site *site)
{
    static const struct request nothing;
    return site->request == NO_REQUEST ? &nothing : &batch->requests.items[site->request];
}

enum miss request_miss(const struct batch *batch, const struct request *request);

/* As in JSON: "no-module", say. */
const char *miss_name(enum miss miss);

/* For a request that has asked for it. */
static inline struct extra request_extra(const struct batch *batch, const struct request *request)
{
    return batch->extras ? batch->extras[request->slot] : (struct extra){};
}

/* The name of the section that its address is in, or null. */
const char *request_section(const struct request *request);

struct segment {
    uint64_t start, end;
    uint64_t offset; /* In the file. */
};

/* The segment of code that its address is in; zeroed if that is not known. */
struct segment request_segment(const struct request *request);

/* Its address as an *OFFSET from a *BASE: see module_relative_address. */
bool request_relative_address(const struct request *request, uint64_t *offset, const char **base);

/* Memory that lasts as long as the names in its answer, which must not be empty. */
struct arena *request_arena(const struct request *request, const struct worker *worker);

bool site_is_in_c_library(const struct batch *batch, const struct site *site);

/* The text of a FILE in the answer to REQUEST, which should be at PATH, and was at BUILT_FROM. It
 * is in ARENA or the module, and is empty if it cannot be had. Only for the main thread. */
struct text request_source(const struct batch *batch, const struct request *request,
                           const struct source_file *file, const char *path, const char *built_from,
                           struct arena *arena);
