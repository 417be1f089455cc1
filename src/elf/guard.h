/* Surviving a mapped file that is cut short, or that the disk cannot deliver.
 *
 * Reading such a page raises SIGBUS. The handler puts zeros in its place and lets the reader go
 * on, which is safe since every reader takes any bytes. A guard then tells the owner of the
 * mapping that what it has read is not to be believed. Any thread may call these functions. */
#pragma once

#include "base/text.h"

/* To be called once, before any file is mapped. */
void guard_install(void);

struct guard *guard_add(struct text mapping);
void guard_remove(struct guard *guard);

bool guard_has_tripped(const struct guard *guard);

/* How many there are. */
size_t guard_count(void);
