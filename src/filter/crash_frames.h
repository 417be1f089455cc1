/* From a matched line of a crash log to a module and an address. */
#pragma once

#include "filter/crash_scanner.h"
#include "module/kernel.h"
#include "resolve/batch.h"

struct markup_range {
    uint64_t start, size, address;
    const struct log_module *module;
};

/* What the log has said so far. Zeroed, but for the kernel's first two fields, it is nothing. */
struct crash_log {
    struct kernel kernel;
    struct table modules;        /* By base name. */
    struct table markup_modules; /* By number. */
    struct table complaints;     /* By module: whether it has been said not to match. */
    VECTOR(struct markup_range) markup_ranges;
    bool has_asked_for_program;
    bool after_signal; /* The last frame was the return from a signal handler. */
};

/* Takes note of a match that is no frame. */
void crash_log_note(struct crash_log *log, const struct crash_match *match);

/* Makes the request for a match that is a frame. Returns false if it proves to be none. */
bool crash_log_frame(struct crash_log *log, struct crash_match *match, struct request *request);
