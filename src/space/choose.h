/* Which file a module is, going by what the input claims. It is decided here alone.
 *
 * A claim has candidates, in order: what -e and --symbols name, the file at its path, and then the
 * usual places. If it has a build ID, only files with that one count. Other evidence can refute
 * a candidate, and whoever holds that asks for the next. Only for the main thread. */
#pragma once

#include "find/kernel_tree.h"
#include "space/raw_frame.h"
#include "space/space.h"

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

/* Candidate number RANK, from 0. After the last comes a ref without a module; if that is the
 * first too, there is a message that says what to supply. */
const struct module_ref *choose(struct chooser *chooser, const struct module_claim *claim,
                                size_t rank);

/* The file of -e or --build-id, if that is one module; else null. */
const struct module_ref *chooser_program(const struct chooser *chooser);

/* Whether -e names a file with this base NAME, or that name's debug file. */
bool chooser_names_file(const struct chooser *chooser, struct text name);

/* Whether there is a file at the path in CLAIM, or -e or --symbols has one with its name. */
bool chooser_can_find(struct chooser *chooser, const struct module_claim *claim);

/* Whether PATH, in any sysroot, is a regular file. */
bool chooser_has_file(struct chooser *chooser, struct text path);
