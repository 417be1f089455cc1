/* Reading perf script's text into lines and frames, for the two ways to print it.
 *
 * Nine frames in ten repeat an earlier one to the letter. So each distinct frame
 * of a batch becomes one site, which is parsed and resolved once. */
#pragma once

#include "filter/filter.h"
#include "filter/perf_binaries.h"

#define NO_REQUEST SIZE_MAX

struct perf_site {
    struct text text;
    int64_t pid;
    bool in_chain;
    bool follows_frame, follows_kernel;
    struct perf_frame frame;

    struct perf_binary *binary; /* NULL if the frame names none. */
    size_t request;
    bool is_settled;    /* Later lines could not change what it means. */
    struct text folded; /* Its part of a folded stack, once that is known. */
};

enum perf_line_kind {
    PERF_OTHER,
    PERF_BLANK,
    PERF_HEADER, /* Of a sample with a call chain. */
    PERF_SAMPLE, /* With its only frame. */
    PERF_FRAME,
    PERF_EXPANDED_FRAME, /* One that has its inlined frames in the text, or is one of them. */
    PERF_SAMPLE_INLINE,  /* An inlined frame after a PERF_SAMPLE, whose site it has. */
};

struct perf_line {
    struct text raw;
    struct perf_site *site; /* NULL unless it has a frame. */
    uint32_t text_size;     /* Without the ending. */
    enum perf_line_kind kind;
};

/* The start of both filters. */
struct perf_script {
    struct filter filter;
    struct perf_binaries binaries;
    bool has_text, has_seen_dso, has_said_ambiguous;
    struct buffer held; /* A line that waits for the next batch. */
    size_t held_text_size;

    /* In the batch's arena. */
    struct arena *batch_arena;
    VECTOR(struct perf_line) lines;
    VECTOR(struct perf_site *) sites;
    struct table sites_by_text;
    bool is_sealed;

    /* Of the sample that is being read. */
    int64_t pid;
    bool in_chain, follows_frame, follows_kernel;
    uint64_t last_ip;
    bool last_was_inlined;
    struct buffer last_sample; /* Its frame, if it had only the one. */
};

/* Sets up all but the filter's `print` and `finish`. */
void perf_script_init(struct perf_script *script, struct catalog *catalog);

/* The answer for SITE; one that knows nothing if it was left alone. */
struct answer perf_site_answer(const struct batch *batch, const struct perf_site *site);
