/* What a log has said of its modules and its kernel, for the frames of the same crash. */
#pragma once

#include "base/cache.h"
#include "input/log/scanner.h"
#include "space/place.h"

/* The tasks whose mappings LLVM's markup describes, and copies of /proc/PID/maps. */
enum { MARKUP_TASK, MAPS_TASK };

struct log_notes {
    struct cache modules;        /* By base name. */
    bool are_used;               /* Frames have come since those. */
    struct cache markup_modules; /* By number. */
    struct cache based_modules;  /* By where they start. */
    struct noted_module {
        char *name, *build_id; /* Each is null until the log gives it. */
    } kernel;                  /* Its name is its release. */
};

/* The notes must not move. */
void log_notes_init(struct log_notes *notes);

/* Takes note of a match that is no frame. */
void log_notes_take(struct log_notes *notes, const struct crash_match *match,
                    struct placer *placer);

/* NAME and BUILD_ID may be empty. */
struct module_claim log_claim_of_file(struct text name, struct text build_id);

/* CLAIM with the path and the build ID that this crash has given. It lasts until the next note. */
struct module_claim log_notes_complete(struct log_notes *notes, struct module_claim claim);

/* Sets *CLAIM for the module that starts at BASE, if the log has named that. It lasts as long. */
bool log_notes_find_base(struct log_notes *notes, uint64_t base, struct module_claim *claim);

/* The claim for a kernel module, or without a NAME, for the kernel itself. It lasts as long. */
struct module_claim log_notes_kernel(const struct log_notes *notes, struct text name,
                                     struct text build_id);
