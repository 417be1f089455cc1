/* The lines that perf script prints, for any selection of fields. This only takes text apart.
 *
 *     COMM PID/TID [CPU] TIME: PERIOD EVENT: IP SYMBOL+0xOFFSET (DSO+0xOFFSET)
 *
 * A sample with a call chain has no IP in its header, but lines of frames after it,
 * each starting with a tab. Commands, symbols and paths may all hold blanks and brackets. */
#pragma once

#include "space/raw_frame.h"

struct perf_frame {
    struct text ip_text;
    uint64_t ip;
    struct text label;  /* The symbol, with its offset. */
    struct text symbol; /* Empty if there is none, or it is "[unknown]". */
    struct text dso;    /* Empty if there is none. */
    uint64_t offset, file_offset;
    bool has_offset, has_file_offset;
    bool is_inlined;
};

struct perf_header {
    bool is_recognised; /* It has a time or an event. */
    struct text comm, event;
    int64_t task;      /* Its process if that is given, else its thread, else NO_TASK. */
    uint64_t period;   /* 1 if there is none. */
    struct text frame; /* From the IP on; empty if a call chain follows. */
    struct text rest;  /* What follows the event. */
};

struct perf_task {
    int64_t process, thread;
};

struct perf_mapping {
    struct perf_task task;
    uint64_t start, size, file_offset;
    struct text build_id, path;
    bool is_code;
};

/* Whether LINE is a frame of a call chain. IN_CHAIN says that one may come here. */
bool perf_is_chain_frame(struct text line, bool in_chain);

/* TEXT starts with the IP, perhaps after blanks. */
struct perf_frame perf_parse_frame(struct text text);

struct perf_header perf_parse_header(struct text line);

/* LINE from "PERF_RECORD_" on; empty if it has none. */
struct text perf_find_event(struct text line);

/* Each takes such an EVENT, and returns whether it is of its kind. */
bool perf_parse_mapping(struct text event, struct perf_mapping *mapping);
bool perf_parse_fork(struct text event, struct perf_task *child, struct perf_task *parent);
bool perf_parse_exec(struct text event, struct perf_task *task);
