#include "base/memory.h"

#include "base/report.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* Blocks of this size are mapped one by one, and go back to the kernel when freed. */
    MAPPED_SIZE = 8 * MIB,
    /* The heap grows by this much, so that its pages are marked before they are touched. */
    HEAP_STEP = 32 * MIB,
};

void memory_tune(void)
{
    /* One heap for all threads: they come to it rarely, and each would reserve 64 MiB. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, MAPPED_SIZE);
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_TRIM_THRESHOLD, 4 * HEAP_STEP);
}

void *memory_allocate(size_t size)
{
    /* Only aligned memory can be huge. The heap's own pages see to that for small blocks. */
    const bool is_large = size >= MAPPED_SIZE && !MEMORY_IS_CHECKED;
    if (is_large)
        size += -size % HUGE_PAGE_SIZE;
    char *block = is_large ? aligned_alloc(HUGE_PAGE_SIZE, size) : malloc(size);
    if (!block)
        report_fatal("out of memory");
    const size_t head = (uintptr_t)block % (size_t)getpagesize();
    const uintptr_t heap_end = (uintptr_t)sbrk(0);
    const bool is_in_heap = (uintptr_t)block < heap_end;
    if (!MEMORY_IS_CHECKED)
        madvise(block - head, head + (is_in_heap ? heap_end - (uintptr_t)block : size),
                MADV_HUGEPAGE);
    return block;
}

static void advise(const void *memory, size_t size, int advice)
{
    const size_t page = (size_t)getpagesize();
    const size_t head = -(uintptr_t)memory % page;
    if (size >= head + page)
        madvise((char *)memory + head, (size - head) / page * page, advice);
}

void memory_populate(const void *memory, size_t size)
{
    advise(memory, size, MADV_POPULATE_WRITE);
}

void memory_discard(const void *memory, size_t size)
{
    advise(memory, size, MADV_DONTNEED);
}
