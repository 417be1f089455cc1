/* The name of a function with those of the namespaces, classes and functions that it is in.
 *
 * It has no parameters. A class without a name goes by its line and column, so that no two lambdas
 * are called the same: app::(anonymous namespace)::run::{lambda at 12:5}::operator(). */
#pragma once

#include "dwarf/job.h"
#include "dwarf/outline.h"

/* In the module's memory; null if FUNCTION has no name, or one that is complete as it is. */
const char *qualify(struct die_ref function, struct outlines *outlines, const struct job *job);
