/* The lines that perf script prints, for any selection of fields. This only takes text apart.
 *
 *     COMM PID/TID [CPU] MISC DATE TIME: PERIOD EVENT: DATA... IP SYMBOL+0xOFFSET (DSO+0xOFFSET)
 * ...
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

struct perf_task {
    int64_t process, thread;
};

struct perf_header {
    struct text comm, event;
    struct perf_task task; /* A lone number is taken for the thread. Either may be NO_TASK. */
    uint64_t period;       /* 1 if there is none. */
    struct text frame;     /* From the IP on; empty if a call chain follows. */
    bool is_recognised;    /* It has a time or an event. */
    bool stands_alone;     /* It is a sample even if it has no frames. */
    bool may_have_chain;   /* If it has, what looks like its frame is the address of some data. */
};

struct perf_mapping {
    struct perf_task task;
    uint64_t start, size, file_offset;
    struct text build_id, inode, path; /* It has one of the first two at most. */
    bool is_code;
};

/* Whether LINE is a frame of a call chain. IN_CHAIN says that one may come here. */
bool perf_is_chain_frame(struct text line, bool in_chain);

/* Whether LINE is one that -F +srcline or +srccode may have put under a frame. */
bool perf_is_source_line(struct text line);

/* Whether LINE is one of --header's. */
bool perf_is_comment(struct text line);

/* TEXT starts with the IP, perhaps after blanks. */
struct perf_frame perf_parse_frame(struct text text);

struct perf_header perf_parse_header(struct text line);

/* LINE from "PERF_RECORD_" on; empty if it has none. */
struct text perf_find_event(struct text line);

/* Each takes such an EVENT, and returns whether it is of its kind. */
bool perf_parse_mapping(struct text event, struct perf_mapping *mapping);
bool perf_parse_fork(struct text event, struct perf_task *child, struct perf_task *parent);
bool perf_parse_exec(struct text event, struct perf_task *task);
