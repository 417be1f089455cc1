/* input/: readers, which turn lines into the requests and stacks of a batch.
 *
 *     lines     the text as it arrives (with splitter, and lookahead for other threads)
 *     list/     addresses, in our own syntax, GNU addr2line's or llvm-symbolizer's
 *     perf/     the output of perf script, which it runs on a recording
 *     log/      stack traces in any log
 *     threads   those of a core dump or a process
 *
 * A reader knows one syntax. It says what each frame's number is and what the text claims of its
 * module, and space/place.h does the rest: a reader opens no binary. */
#pragma once

#include "base/messages.h"
#include "input/lines.h"
#include "resolve/batch.h"

struct reader {
    /* Takes a line, whose text lasts as long as the batch. Null if it reads none. */
    void (*take)(struct reader *reader, const struct line *line, struct batch *batch);

    /* Before the first line of each batch, and after the last. Either may be null. */
    void (*begin)(struct reader *reader, struct batch *batch);
    void (*end)(struct reader *reader, struct batch *batch);

    /* Before each input: a descriptor to be read in place of the file at PATH, or -1. And after its
     * last batch. Both may be null. */
    int (*open)(struct reader *reader, const char *path);
    void (*close)(struct reader *reader);

    /* If it holds lines back, when it wants a batch even though no more have come; else INFINITY.
     * May be null. */
    double (*deadline)(const struct reader *reader);

    size_t batch_size; /* In bytes of input. */
    struct digester digester;
    bool needs_text; /* It would pass over a binary file without a word. */
    /* If a line's digest is just an address, the module that it is in: see list/run.h.
     * Else null. */
    const struct module_ref *run_module;
};

/* What the numbers in a list of addresses mean. */
struct address_rules {
    const char *section; /* Offsets in this section, if not null. */
    bool has_load_address, file_offsets, return_addresses;
    uint64_t load_address;

    /* For llvm-symbolizer. */
    const char *default_module; /* As a request would name it. */
    uint64_t adjustment;        /* To subtract from each. */
    bool keeps_tags;            /* In the top byte of the addresses of code. */
    bool is_hex;                /* Even without 0x. */
};

/* What a reader has to work with. All of it outlasts the reader, which is never freed. */
struct reader_setup {
    struct placer *placer;
    struct messages *messages;
    const struct address_rules *rules;
    const struct pool *pool;
    bool wants_stacks; /* The report is of those, and not of the lines. */
};

typedef struct reader *reader_constructor(const struct reader_setup *setup);
reader_constructor list_reader_create, gnu_reader_create, llvm_reader_create;
reader_constructor perf_reader_create, log_reader_create, thread_reader_create;

/* Room for a million addresses, so that most lists are one batch. */
enum { LIST_BATCH_SIZE = 24 * MIB };
