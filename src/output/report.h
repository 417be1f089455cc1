/* output/: reports, which turn a resolved batch into text. They see nothing below resolve/.
 *
 *     eu, gnu, llvm, json    a record for each request (and llvm_json; llvm_reply serves both)
 *     perf, log              the input again, with its frames' answers added
 *     backtrace, json        something for each stack
 *     crash_groups           each distinct crash once
 *     profile/               the stacks of the whole input, summed: folded, top, flamegraph, pprof
 *
 * Each is one file that defines a `struct report`. They share
 *
 *     writer      runs one on all threads, and writes the text in order
 *     printer     names, paths and places, each spelt once (with path, json_writer, prefetch)
 *     levels      frames as people read them
 *     excerpt     the source code around a place
 *     counted     the frames of a stack that are calls of their own
 *     crash       those that are the crash, and their signature (with gist and shorten) */
#pragma once

#include "output/printer.h"
#include "output/profile/profile.h"

struct report {
    struct needs (*needs)(const struct style *style);

    /* Adds a name or a path in a form that cannot be taken for anything else. */
    void (*escape)(struct buffer *out, struct text text);

    /* One of these is set. Several threads call the first three at once, and may do so twice. */
    void (*print_record)(struct printer *printer, const struct request *request);
    void (*print_line)(struct printer *printer, size_t line);
    void (*print_stack)(struct printer *printer, size_t stack);
    void (*print_profile)(struct printer *printer, const struct profile *profile);

    /* Of a profile. */
    enum profile_detail detail;
    bool holds_all_events;

    /* If these are set, what it prints is not written, but goes to the first, in order and in whole
     * items; the second prints when the input has ended. *STATE starts as null. */
    void (*collect)(void **state, struct text text);
    void (*print_collected)(struct printer *printer, void *state);
};

extern const struct report eu_report, gnu_report, llvm_report, llvm_json_report, json_report;
extern const struct report perf_report, log_report;
extern const struct report backtrace_report, json_stack_report, crash_groups_report;
extern const struct report folded_report, top_report, flamegraph_report, pprof_report;

/* For our own formats, which have every function and symbol, under the best names. */
static inline struct needs needs_all_names(const struct style *style)
{
    return (struct needs){DETAIL_FRAMES, .symbols = true, .stubs = true,
                          .wording = {style->demangling, .qualifies_plain_names = true}};
}
