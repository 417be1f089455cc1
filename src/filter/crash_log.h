/* What a crash log has said about its modules, and which one a frame is in. */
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

/* The path at the end of HEAD. It may hold blanks, so only the disk can tell where it starts. */
struct text crash_log_path_in(struct crash_log *log, struct text head);

/* The module that a frame names, or that of -e if it names none; NULL without that. */
const struct module_ref *crash_log_module(struct crash_log *log, const struct crash_match *match);

/* Points REQUEST at PC, if markup has described a range that holds it. */
void crash_log_find_in_markup(struct crash_log *log, uint64_t pc, struct request *request);

/* Says, once for each module, that its SYMBOL does not fit the log. */
void crash_log_complain(struct crash_log *log, const struct module *module, struct text symbol);
