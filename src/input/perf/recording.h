/* A perf.data file, which perf itself turns into text for us. Zeroed, none is being read. */
#pragma once

#include "base/child.h"
#include "base/interner.h"
#include "input/perf/syntax.h"
#include "space/place.h"

struct recording {
    const char *path; /* Null unless one is being read. */
    struct messages *messages;
    struct interner events; /* After those of the recordings before it. */
    struct child script;
    bool is_running;
    bool has_user_stacks; /* Which perf must unwind: --call-graph dwarf. */

    /* The files that its header has build IDs for: by path, and in order. */
    struct table files;
    VECTOR(struct module_claim) claims;
    struct arena arena;
};

/* Whether PATH, or standard input for "-", is one. It consumes nothing. */
bool recording_is_at(const char *path);

/* Returns a descriptor that has its text. If perf fails, that is reported, and there is none. */
int recording_open(struct recording *recording, const char *path, struct placer *placer,
                   struct messages *messages);

/* Where EVENT comes among those that were recorded, from 0. */
uint32_t recording_event_rank(struct recording *recording, struct text event);

/* In hex; empty if its header has none for PATH. */
struct text recording_build_id(const struct recording *recording, struct text path);

/* For a frame in the file at PATH: warns if perf cannot have unwound through it, for want of a
 * build ID to find it by. */
void recording_check_file(const struct recording *recording, struct text path);

/* Gives a MAPPING in its text the build ID that the header has, if it has none of its own. */
void recording_identify(struct recording *recording, struct perf_mapping *mapping);

/* After the end of the text. */
void recording_close(struct recording *recording);
