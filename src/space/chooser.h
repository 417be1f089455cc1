/* What choose.h works with: the files that the options name, and what has been seen on the disk. */
#pragma once

#include "base/clock.h"
#include "find/kernel_tree.h"
#include "find/path_list.h"
#include "space/raw_frame.h"
#include "space/space.h"

/* What is known for one claim. */
struct choice {
    /* As of one epoch. Candidates are sought only as far as they are asked for. */
    struct findings {
        uint64_t epoch;
        size_t next_step;
        VECTOR(struct module_ref *) candidates;
        VECTOR(struct module *) stored; /* Those of --symbols that have its name. */
        size_t likely_count;            /* Of those that are no strangers. */
        const struct module *refused;   /* The first with another build ID. */
        bool has_met_file;              /* Something is at its path. */
        const struct module_ref *miss;
    } findings;

    /* What takes longer to find out is believed until it is time to retry. */
    struct path_list elsewhere;
    struct retry elsewhere_retry, build_id_retry;
};

struct chooser {
    struct catalog *catalog;
    struct space *named; /* What the options name first; null if they name nothing. */
    VECTOR(const struct module_ref *) programs; /* All that they name that is one module. */
    struct arena program_memory;
    enum artifact preferred; /* What to ask a server for first. */
    struct arena arena;      /* For this batch's refs. */
    uint64_t epoch;          /* What was seen on the disk in an earlier one may have changed. */
    struct cache choices, regular_files;
    struct kernel_trees kernel_trees;
};

/* The chooser must not move. */
void chooser_init(struct chooser *chooser, struct catalog *catalog, enum artifact preferred);

/* Adds what an option names. */
void chooser_name(struct chooser *chooser, struct space *space);

/* More input has come, and the files that it names may be newer than our last look. */
static inline void chooser_look_afresh(struct chooser *chooser)
{
    chooser->epoch++;
}

void chooser_end_batch(struct chooser *chooser);

/* The file of -e or --build-id, if that is one module; else null. */
const struct module_ref *chooser_program(const struct chooser *chooser);

/* Whether -e names a file with this base NAME, or that name's debug file. */
bool chooser_names_file(const struct chooser *chooser, struct text name);

/* Whether there is a file at the path in CLAIM, or -e or --symbols has one with its name. */
bool chooser_can_find(struct chooser *chooser, const struct module_claim *claim);

/* Whether PATH, in any sysroot, is a regular file. */
bool chooser_has_file(struct chooser *chooser, struct text path);

/* Whether PROGRAM, a file that the options name, has this base NAME or is its debug file. */
bool program_is_called(const struct module_ref *program, struct text name);
