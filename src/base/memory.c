#include "base/memory.h"

#include "base/report.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    /* Blocks of this size are mapped one by one, and go back to the kernel when freed. */
    MAPPED_SIZE = 8 * MIB,
    /* The heap grows by this much, so that its pages are marked before they are touched. */
    HEAP_STEP = 32 * MIB,
    /* This much stays in small pages. They cost less in all than one slow huge page would. */
    FIRST_HEAP_STEP = 6 * MIB,
};

/* In seconds. The same bytes in small pages take less. */
#define SLOW_HUGE_PAGE 1e-3

void memory_tune(void)
{
    /* One heap for all threads: they come to it rarely, and each would reserve 64 MiB. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, MAPPED_SIZE);
    mallopt(M_TOP_PAD, FIRST_HEAP_STEP);
    free(xmalloc(1));
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_TRIM_THRESHOLD, 4 * HEAP_STEP);
}

static void advise(const void *memory, size_t size, int advice)
{
    const size_t page = (size_t)getpagesize();
    const size_t head = -(uintptr_t)memory % page;
    if (size >= head + page)
        madvise((char *)memory + head, (size - head) / page * page, advice);
}

void *memory_reserve(size_t size)
{
    /* Only aligned memory can be huge. The heap's own pages see to that for small blocks. */
    const bool is_large = size >= MAPPED_SIZE && !MEMORY_IS_CHECKED;
    if (is_large)
        size += -size % HUGE_PAGE_SIZE;
    char *block = is_large ? aligned_alloc(HUGE_PAGE_SIZE, size) : malloc(size);
    if (!block)
        report_fatal("out of memory");
    const uintptr_t heap_end = (uintptr_t)sbrk(0);
    const size_t reach = (uintptr_t)block < heap_end ? heap_end - (uintptr_t)block : size;
    const size_t head = (uintptr_t)block % (size_t)getpagesize();
    if (reach > FIRST_HEAP_STEP + MIB && !MEMORY_IS_CHECKED)
        madvise(block - head, head + reach, MADV_HUGEPAGE);
    return block;
}

void memory_probe(void *memory, size_t size)
{
    for (size_t at = -(uintptr_t)memory % HUGE_PAGE_SIZE; at < size; at += HUGE_PAGE_SIZE) {
        const double start = report_clock();
        advise((char *)memory + at, (size_t)getpagesize(), MADV_POPULATE_WRITE);
        if (report_clock() - start > SLOW_HUGE_PAGE)
            prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    }
}

void *memory_allocate(size_t size)
{
    void *block = memory_reserve(size);
    memory_probe(block, size);
    return block;
}

void memory_populate(void *memory, size_t size)
{
    memory_probe(memory, size);
    advise(memory, size, MADV_POPULATE_WRITE);
}

void memory_discard(const void *memory, size_t size)
{
    advise(memory, size, MADV_DONTNEED);
}

void memory_recycle(void *from, void *to, size_t size)
{
    if (mremap(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) != to)
        memory_discard(from, size);
}
