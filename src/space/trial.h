/* Holding one of perf's frames against one candidate.
 *
 * Its IP is a run-time address, except in the call chains of perf 4.17 to 6.3, where it is a file
 * offset; and nothing in the text says which perf wrote it. So each meaning is tried, and the
 * frame's symbol, if it has one, picks among the addresses. If that symbol is somewhere else in
 * the file, or callers without one follow no calls, the file is another build. */
#pragma once

#include "space/placer.h"

enum verdict {
    FOUND,
    UNKNOWN,       /* There is nothing to be had. */
    AMBIGUOUS,     /* More fields would settle it. */
    STRANGE,       /* The file has no such symbol there, but that proves nothing. */
    NEEDS_OFFSETS, /* The IP is a file offset, and the file is a debug file. */
    SUSPECT,       /* A caller in its chain follows no call, but that is not yet proof. */
    RIVALLED,      /* Another build of the same name has it too. */
    REFUTED,       /* It is another build. */
};

/* For the sets of callers in `struct load_evidence`. */
static inline uint64_t caller_bit(uint64_t address)
{
    return 1ULL << text_hash(TEXT_OF_OBJECT(address)) % 64;
}

/* Sets *ADDRESS if it is FOUND, and adds to EVIDENCE. REF's module must have been prepared. */
enum verdict hold_trial(struct placer *placer, const struct raw_frame *frame,
                        struct mapping mapping, const struct module_ref *ref,
                        struct load_evidence *evidence, uint64_t *address);
