/* A frame as the input gives it. A reader fills one in from its syntax alone; what address of
 * which file it means is for place.h to say. */
#pragma once

#include "base/text.h"

/* Who wrote the input, which decides how far it is taken at its word. */
enum producer {
    BY_USER, /* A list: it is about the files as they are here. */
    BY_LOG,
    BY_PERF,
};

enum module_kind {
    MODULE_UNNAMED, /* Whatever the options name. */
    MODULE_FILE,
    MODULE_DELETED_FILE, /* The file that is at its path now is another. */
    MODULE_KERNEL,
    MODULE_KERNEL_MODULE,
    MODULE_FILELESS, /* Compiled at run time, or the vDSO. */
};

/* What the input says of a module. Any of the texts may be empty. */
struct module_claim {
    enum producer producer;
    enum module_kind kind;
    struct text name;                /* A path, a bare name, or the name of a kernel module. */
    struct text build_id;            /* In hex. */
    struct text release;             /* Of the kernel. */
    const struct module_ref *pinned; /* Set only by space/. */
};

static inline bool claim_is_in_kernel(const struct module_claim *claim)
{
    return claim->kind == MODULE_KERNEL || claim->kind == MODULE_KERNEL_MODULE;
}

enum number_kind {
    /* A link-time address; or, in a space of several modules, one of that space. */
    NUMBER_ADDRESS,
    /* The same, but in a relocatable file, where each section starts at 0, it is in the first
     * code that is long enough. That is how GNU's and LLVM's tools take a number. */
    NUMBER_OBJECT_ADDRESS,
    /* It counts from `base`, where the module's first page was mapped. */
    NUMBER_FROM_BASE,
    /* A run-time address in the code that was mapped at `base`, and took up `size` bytes. */
    NUMBER_IN_CODE_PAGES,
    NUMBER_FILE_OFFSET,
    NUMBER_SECTION_OFFSET, /* In the section `name`. */
    NUMBER_SYMBOL_OFFSET,  /* From the symbol `name`. */
    /* A run-time address, and no more: see run_time.h. */
    NUMBER_RUN_TIME,
    /* A run-time address in one of the mappings that the input has given for `task`. */
    NUMBER_MAPPED,
    /* One of perf's, which may be several of the above: see trial.h. */
    NUMBER_SAMPLED,
    NUMBER_NONE, /* In a trace, a frame that has only a name. */
};

enum frame_return {
    RETURN_NO,
    RETURN_YES,
    /* The rest are only for traces. */
    RETURN_UNLESS_INTERRUPTED, /* Yes, unless the frame before was the return from a signal. */
    RETURN_ADJUSTED,           /* The producer has moved it back into the call, if it was one. */
    RETURN_LESS_ONE,           /* The producer has moved it back whatever it was. */
    RETURN_UNKNOWN,            /* Either that, or RETURN_UNLESS_INTERRUPTED. */
};

constexpr int64_t NO_TASK = INT64_MIN;
enum { KERNEL_TASK = -1 };

struct raw_frame {
    uint64_t number;
    enum number_kind kind;
    enum frame_return is_return; /* If it is a return address, the call is a byte before it. */
    struct module_claim module;

    /* Whatever else the input says. */
    struct text name;
    uint64_t base;
    int64_t task; /* The thread or the process. */
    bool has_size, has_pc, has_symbol_offset, has_file_offset;
    uint64_t size; /* Of the symbol, as the kernel prints it. */
    uint64_t pc;   /* The run-time address. */
    uint64_t symbol_offset, file_offset;
    bool is_in_chain; /* As opposed to being a sample's only frame. */

    /* In a trace. */
    bool is_bare;        /* Nothing but the code can show that it is a frame. */
    bool is_doubtful;    /* Its producer says that it may be none. */
    bool may_be_exact;   /* It is the first, and may be where the program stopped. */
    bool is_outermost;   /* It is the program's start-up code, and sure to be a return address. */
    bool is_restatement; /* It gives the frame before it again, in other terms. */
};

/* What the text shows of some frames that come together. */
struct trace_state {
    bool is_over;    /* Else the trace has been cut here, and the rest inherits the evidence. */
    bool is_evident; /* They are set out as a trace, whatever their numbers turn out to be. */
};

/* A mapping of code, as the input gives it. */
struct raw_mapping {
    int64_t process, thread;
    uint64_t start, size;
    uint64_t offset;    /* Where in the file it starts; for markup, at what link-time address. */
    struct text anchor; /* If not empty, `offset` is instead this symbol's run-time address. */
    struct module_claim module;
};
