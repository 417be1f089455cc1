/* libiberty: its demanglers, MD5, and its allocators that exit when memory runs out. */
#pragma once

#if HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

enum { MD5_SIZE = 16 };

/* Returns SUM. Not every distribution installs the header that has this. */
void *md5_buffer(const char *data, size_t size, void *sum);
