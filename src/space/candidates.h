/* Where the chooser looks for the files that a claim may mean, and in what order. */
#pragma once

#include "base/clock.h"
#include "find/path_list.h"
#include "space/choose.h"

/* What is known for one claim. */
struct choice {
    /* As of one epoch. Candidates are sought only as far as they are asked for. */
    struct findings {
        uint64_t epoch;
        size_t next_step;
        VECTOR(struct module_ref *) candidates;
        size_t likely_count;          /* Of those that are no strangers. */
        const struct module *refused; /* The first with another build ID. */
        bool has_met_file;            /* Something is at its path. */
        const struct module_ref *miss;
    } findings;

    /* What takes longer to find out is believed until it is time to retry. */
    struct path_list elsewhere;
    struct retry elsewhere_retry, build_id_retry;
};

/* A choice that is being worked on. */
struct choosing {
    struct chooser *chooser;
    struct finder *finder;
    const struct module_claim *claim;
    struct choice *choice;
    struct text id; /* In bytes. */
};

/* Looks in the next place, and adds what is there to the findings. Returns false if there is no
 * place left. */
bool candidates_seek(const struct choosing *choosing);

/* The path that the claim gives, in this batch's memory; or null. */
const char *claimed_path(const struct choosing *choosing);

/* Whether PROGRAM, a file that the options name, has this base NAME or is its debug file. */
bool program_is_called(const struct module_ref *program, struct text name);
