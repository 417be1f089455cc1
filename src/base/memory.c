#include "base/memory.h"

#include "base/report.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void *memory_map(size_t size)
{
    if (MEMORY_IS_CHECKED)
        return xcalloc(1, size);
    size = round_up(size, HUGE_PAGE_SIZE);

    /* Only aligned memory can be huge: map a page too many, and trim both ends. */
    char *block = mmap(NULL, size + HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED)
        report_fatal("out of memory");
    const size_t head = -(uintptr_t)block % HUGE_PAGE_SIZE;
    if (head)
        munmap(block, head);
    munmap(block + head + size, HUGE_PAGE_SIZE - head);
    madvise(block + head, size, MADV_HUGEPAGE);
    return block + head;
}

void memory_unmap(void *memory, size_t size)
{
    if (MEMORY_IS_CHECKED)
        free(memory);
    else
        munmap(memory, round_up(size, HUGE_PAGE_SIZE));
}

void memory_discard(const void *memory, size_t size)
{
    const size_t page = (size_t)getpagesize();
    const size_t head = -(uintptr_t)memory % page;
    if (size >= head + page)
        madvise((char *)memory + head, (size - head) / page * page, MADV_DONTNEED);
}
