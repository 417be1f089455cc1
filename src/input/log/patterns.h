/* The kinds of line in crash logs that say more than a bare address, one row each. A row is a
 * pattern whose named groups pick out the fields below, and a word on what its number means. */
#pragma once

#include <stddef.h>

enum crash_field {
    FIELD_MODULE,  /* A path or a bare name. */
    FIELD_HEAD,    /* Text that ends in a path, and may start with a log's prefix. */
    FIELD_ID,      /* A build ID. */
    FIELD_NUMBER,  /* See enum crash_meaning. */
    FIELD_DECIMAL, /* The same, in decimal. */
    FIELD_PC,      /* The run-time address. */
    FIELD_SYMBOL,
    FIELD_BASE,
    FIELD_SIZE,
    FIELD_INDEX,   /* Of a frame, or of a markup module. */
    FIELD_EXACT,   /* If this matches, the address is no return address. */
    FIELD_DOUBT,   /* If this does, it may be left over from an earlier call. */
    FIELD_RELEASE, /* Of the kernel. */
    FIELD_COUNT
};

/* The names of the groups. */
extern const char *const crash_field_names[FIELD_COUNT];

enum crash_meaning {
    /* A frame, whose number is: */
    MEANS_LINK_ADDRESS,
    MEANS_FROM_MODULE_START,
    MEANS_FILE_OFFSET,
    MEANS_SYMBOL_OFFSET,
    MEANS_KERNEL_SYMBOL_OFFSET,
    MEANS_NAME, /* It has none, and only says what function it is in. */
    /* A frame that has only its pc, which is: */
    MEANS_RUN_TIME,   /* wherever space/run_time.h finds it to be; */
    MEANS_PAST_BASE,  /* in the module that starts at the base; */
    MEANS_IN_SEGMENT, /* in the segment that was mapped at the base; */
    MEANS_IN_MARKUP,  /* in a range that markup has described. */

    /* No frame, but something that frames need. */
    FIRST_NOTE,
    TELLS_MODULE = FIRST_NOTE,
    TELLS_MODULE_BASE,
    TELLS_MAPPING,
    TELLS_KERNEL,
    TELLS_CRASH,        /* Another begins. */
    TELLS_INTERRUPTION, /* The frame on the next line is where the program was stopped. */
    TELLS_BACKTRACE,
    TELLS_SAMPLE,  /* Both of those. */
    TELLS_HISTORY, /* The next trace is of something that led up to a crash. */
    TELLS_COUNT,   /* How often the trace was seen that ends here. */
    TELLS_MARKUP_RESET,
    TELLS_MARKUP_MODULE,
    TELLS_MARKUP_RANGE,
};

/* Which addresses are return addresses. */
enum crash_callers {
    CALLERS_NONE,
    CALLERS_ALL,
    CALLERS_BUT_FIRST,
    /* They were; see enum frame_return. */
    CALLERS_ADJUSTED,
    CALLERS_LESS_ONE,
    CALLERS_UNKNOWN,
};

enum crash_condition {
    ALWAYS,
    IN_BACKTRACE,    /* Only after a line that announces one. */
    IF_NOT_ANSWERED, /* It repeats the frame on the line before. */
    IF_NOT_REFUSED,  /* It repeats a frame of an earlier trace, and is no trace itself. */
};

struct crash_format {
    const char *producer;
    const char *example; /* A line that this row is the one for. A test holds it to that. */
    const char *pattern;
    enum crash_meaning meaning;
    enum crash_callers callers;
    enum crash_condition condition;
    bool uses_notes;       /* The lines before it may have given its module's path and build ID. */
    bool id_is_of_program; /* Not of the module that the frame names; and the line has only one. */
    bool goes_with_bare;   /* Bare addresses may be part of the same trace. */
};

static inline bool crash_announces_backtrace(const struct crash_format *format)
{
    return format->meaning == TELLS_BACKTRACE || format->meaning == TELLS_SAMPLE;
}

enum { MAX_FORMATS = 56 };

/* Their order means nothing: see scanner.h. */
extern const struct crash_format crash_formats[];
extern const size_t crash_format_count;
