/* What a log has said of its modules and its kernel, for the frames that come later. */
#pragma once

#include "base/cache.h"
#include "input/log/scanner.h"
#include "space/place.h"

/* The task whose mappings LLVM's markup describes. */
enum { MARKUP_TASK = 0 };

struct log_notes {
    struct cache modules;        /* By base name. */
    struct cache markup_modules; /* By number. */
    struct noted_module {
        char *name, *build_id; /* Each is NULL until the log gives it. */
    } kernel;                  /* Its name is its release. */
};

/* The notes must not move. */
void log_notes_init(struct log_notes *notes);

/* Takes note of a match that is no frame. */
void log_notes_take(struct log_notes *notes, const struct crash_match *match,
                    struct placer *placer);

/* A frame's module with all that the log has said of it. NAME and BUILD_ID may be empty. The
 * claim lasts until the next note. */
struct module_claim log_notes_file(struct log_notes *notes, struct text name, struct text build_id);

/* The same for a kernel module, or without a NAME, for the kernel itself. */
struct module_claim log_notes_kernel(const struct log_notes *notes, struct text name,
                                     struct text build_id);
