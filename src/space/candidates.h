/* Where the chooser looks for the files that a claim may mean, and in what order. */
#pragma once

#include "space/chooser.h"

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
