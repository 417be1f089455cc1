/* Large blocks of memory, and their pages.
 *
 * A page fault costs as much as resolving five addresses, so memory is used again
 * where it can be, and room that is never touched is free. Huge pages are not asked
 * for: they gain a tenth at best, and lose far more where the kernel must first
 * compact memory, or get it back from a hypervisor. */
#pragma once

#include "base/base.h"
#include "base/iberty.h"

#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer an arena gives each block a chunk to itself, so that overruns show. */
#define MEMORY_IS_CHECKED __has_feature(address_sanitizer)

/* Sets malloc up for large blocks. To be called first of all. */
void memory_tune(void);

/* Like malloc, but exits on failure. */
void *memory_allocate(size_t size);

static inline void *memory_zeros(size_t size)
{
    return memset(memory_allocate(size), 0, size);
}

/* One object from the heap, with these initializers. */
#define MEMORY_NEW(type, ...)                                                                      \
    ((type *)memcpy(memory_allocate(sizeof(type)), &(type){__VA_ARGS__}, sizeof(type)))

/* A string for the caller to free. libiberty's xasprintf would read past the end of a "%.*s". */
PRINTF_LIKE(1) char *string_format(const char *format, ...);

/* The most that one file may take up: half of the machine's memory, or of the address space. */
uint64_t memory_limit(void);

/* Gives what is free in the heap back to the kernel. */
void memory_trim(void);

/* Faults the whole pages of a block in, and leaves their contents alone. */
void memory_populate(void *memory, size_t size);

/* Faults in SIZE bytes of the heap, for whoever allocates next. */
void memory_warm(size_t size);

/* Gives back the whole pages of a block. Those of a file come back when next
 * read; others come back as zeros. */
void memory_discard(const void *memory, size_t size);

/* Moves whole pages, so that the kernel need neither find nor clear new ones.
 * The contents of both blocks are lost. */
void memory_recycle(void *from, void *to, size_t size);

static inline void memory_free_indirect(void *pointer)
{
    free(*(void **)pointer);
}

/* Frees a pointer variable's block when the variable goes out of scope. */
#define AUTO_FREE [[gnu::cleanup(memory_free_indirect)]]
