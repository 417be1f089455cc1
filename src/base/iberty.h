/* libiberty: its demanglers, and its allocators that exit when memory runs out. */
#pragma once

#if HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
