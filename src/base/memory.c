#include "base/memory.h"

#include "base/console.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Older C libraries lack these names, and older kernels refuse them, which is no harm. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif

enum {
    /* Blocks of this size are mapped one by one, and go back to the kernel when freed. */
    MAPPED_SIZE = 32 * MIB,
    HEAP_STEP = 4 * MIB,
    /* So much may lie free, to be used again without new page faults. */
    HEAP_SLACK = 128 * MIB,
};

void memory_tune(void)
{
    /* One heap for all threads: they come to it rarely, and each would reserve 64 MiB. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, MAPPED_SIZE);
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_TRIM_THRESHOLD, HEAP_SLACK);
}

void *memory_allocate(size_t size)
{
    void *block = malloc(size);
    if (!block)
        fatal("out of memory");
    return block;
}

char *string_format(const char *format, ...)
{
    char *string = nullptr;
    va_list arguments;
    va_start(arguments, format);
    const int size = vasprintf(&string, format, arguments);
    va_end(arguments);
    if (size < 0)
        fatal("out of memory");
    return string;
}

uint64_t memory_limit(void)
{
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    const uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();
    return (memory < space.rlim_cur ? memory : space.rlim_cur) / 2;
}

void memory_trim(void)
{
    malloc_trim(0);
}

static void advise(void *memory, size_t size, int advice)
{
    const size_t page = (size_t)getpagesize();
    const size_t head = -(uintptr_t)memory % page;
    if (size >= head + page)
        madvise((char *)memory + head, (size - head) / page * page, advice);
}

void memory_populate(void *memory, size_t size)
{
    advise(memory, size, MADV_POPULATE_WRITE);
}

void memory_warm(size_t size)
{
    void *block = malloc(size);
    if (block)
        memory_populate(block, size);
    free(block);
}

void memory_discard(const void *memory, size_t size)
{
    advise((void *)memory, size, MADV_DONTNEED);
}

void memory_recycle(void *from, void *to, size_t size)
{
    if (mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) == to)
        return;
    /* Linux refuses before 5.7. It may also have failed after unmapping the destination. */
    memory_discard(from, size);
    if (mmap(to, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) !=
        to)
        fatal("out of memory");
}
