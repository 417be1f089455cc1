/* The distinct frames of one batch of perf's text. Nine frames in ten repeat an earlier one to the
 * letter, and are then neither parsed nor placed again. */
#pragma once

#include "input/perf/digests.h"
#include "input/perf/recording.h"
#include "resolve/batch.h"

/* What a frame's meaning depends on, besides its own text. */
struct frame_setting {
    int64_t task;
    bool is_in_chain;
    bool follows_frame, follows_kernel;
};

struct perf_site {
    struct text text;
    uint64_t revision; /* The placer's, when it was last placed. */
    uint64_t ip;
    bool is_inlined;
    struct site site;
    struct frame_setting setting;
};

struct perf_sites {
    struct placer *placer;
    const struct recording *recording;
    struct table known; /* In the batch's arena. */
};

static inline const struct perf_site *perf_site_of(const struct site *site)
{
    return (const struct perf_site *)((const char *)site - offsetof(struct perf_site, site));
}

/* The site of the frame TEXT, whose DIGEST may be null. */
const struct perf_site *perf_site_for(struct perf_sites *sites, struct text text,
                                      struct frame_digest *digest, struct frame_setting setting,
                                      struct batch *batch);
