/* space/: from a frame as the input gives it to a module and a link-time address.
 *
 *     raw_frame     what a reader says
 *     place         this interface, with
 *       convert       the arithmetic for each kind of number, and by_symbol for a name
 *       sampled       perf's frames, on the evidence of their mapping; trial works out each number
 *       trace         a log's frames, which are judged together; fit holds each against the code
 *       run_time      finds the modules of bare addresses first, and load_address where they were
 *       threads       the stacks of a core dump or a process (with unwinder and tracee)
 *     choose        which file a module is
 *     processes     the mappings that the input has described, and the evidence on each
 *     space         what the options name: a file, or what `discover` finds in a core, a process
 *                   or a kernel
 *
 * Readers see only this header, and open no file. All of it is for the main thread. */
#pragma once

#include "space/placement.h"
#include "space/raw_frame.h"
#include "space/thread_stack.h"

struct placer;

struct placement place_any(struct placer *placer, const struct raw_frame *frame);

/* The module in which FRAME's number, whatever it is, is the very address to look up; or null. Most
 * input is that, in a file that an option names, and must not pay for the rest. */
static inline const struct module_ref *frame_verbatim_module(const struct raw_frame *frame)
{
    const struct module_ref *pinned = frame->module.pinned;
    const bool is_verbatim = pinned && frame->is_return == RETURN_NO &&
                             (frame->kind == NUMBER_ADDRESS ||
                              (frame->kind == NUMBER_OBJECT_ADDRESS && !pinned->is_relocatable));
    return is_verbatim ? pinned : nullptr;
}

static inline struct placement place(struct placer *placer, const struct raw_frame *frame)
{
    const struct module_ref *ref = frame_verbatim_module(frame);
    return ref ? (struct placement){ref, frame->number, frame->number, .outcome = PLACED}
               : place_any(placer, frame);
}

/* Places COUNT frames of a log's trace, which it may rewrite. */
void place_trace(struct placer *placer, struct raw_frame *frames, size_t count,
                 struct trace_state state, struct placement *placements);

/* Says where the program of a log was loaded. Exits unless the options name one. */
void placer_set_load_address(struct placer *placer, uint64_t address);

/* The threads of the core dump or the process that the options name, in ARENA. */
thread_vector placer_unwind(struct placer *placer, struct arena *arena);

/* How many hex digits their addresses have. */
uint32_t placer_address_width(const struct placer *placer);

/* These tell it what the input says of processes: see processes.h. */
void placer_map(struct placer *placer, const struct raw_mapping *mapping);
void placer_fork(struct placer *placer, int64_t process, int64_t thread, int64_t parent);
void placer_exec(struct placer *placer, int64_t process);

/* perf unwinds stacks with the binaries, and knows of none but those in its cache or at their
 * paths. If any of these CLAIMS, which have build IDs, has its binary elsewhere, this returns the
 * path of a cache that has them all, for the caller to free. Else null. */
char *placer_make_perf_cache(struct placer *placer, const struct module_claim *claims,
                             size_t count);

/* Warns of those that have a debug file, but no binary. */
void placer_report_missing_binaries(struct placer *placer, const struct module_claim *claims,
                                    size_t count);

/* While this stays the same within a batch, so does the placement of a NUMBER_SAMPLED. */
uint64_t placer_revision(const struct placer *placer);

/* This goes up when a frame shows that those before it in its chain should be placed again. */
uint64_t placer_reversals(const struct placer *placer);

/* No more frames of this chain are to come, so whatever is still in doubt is reported. */
void placer_end_chain(struct placer *placer);

/* For a CLAIM that an option makes: if it has one module that can be opened, pins that for good. */
void placer_pin(struct placer *placer, struct module_claim *claim);

/* Exits with a message unless the options name one module, which has the section NAME. */
void placer_require_section(struct placer *placer, const char *name);

/* The file of -e or --build-id, if that is one module; else null. */
const struct module_ref *placer_program(const struct placer *placer);

/* Whether PATH is a regular file. Where a path may hold blanks, only that can tell where
 * it ends. */
bool placer_has_file(struct placer *placer, struct text path);

/* Whether an option names a file with the base name of PATH. */
bool placer_names_file(const struct placer *placer, struct text path);
