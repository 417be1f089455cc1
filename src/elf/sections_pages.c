#include "elf/sections_pages.h"

#include <sys/param.h>

/* Pages come and go in strides, since each call interrupts every processor.
 * The kernel moves an aligned stride as one page table. */
enum { STRIDE = 2 * MIB };

/* Each offset is rounded down to a stride. */
static void discard(const uint8_t *data, uint64_t start, uint64_t end)
{
    start -= MIN(start, ((uintptr_t)data + start) % STRIDE);
    end -= MIN(end, ((uintptr_t)data + end) % STRIDE);
    memory_discard(data + start, end - start);
}

void pages_discard_input(struct sections *sections, const struct section *section, uint64_t start,
                         uint64_t end)
{
    pthread_mutex_unlock(&sections->lock);
    if (start < end)
        discard(section->packed.data, start, end);
    pthread_mutex_lock(&sections->lock);
}

/* How far it is from OFFSET to the start of a stride; zero if one starts there. */
static uint64_t to_stride(const struct section *section, uint64_t offset)
{
    return -((uintptr_t)section->data + offset) % STRIDE;
}

void pages_prepare(struct sections *sections, struct section *section, bool may_recycle)
{
    uint8_t *data = (uint8_t *)section->data;
    const uint64_t start = section->prepared;
    const uint64_t size = MIN(to_stride(section, start) ?: STRIDE, section->size - start);
    const uint64_t spent = section->discarded + to_stride(section, section->discarded);
    const bool recycles =
        may_recycle && size == STRIDE && spent + STRIDE <= MIN(section->unwanted, section->ready);
    section->prepared += size;
    if (recycles)
        section->discarded = spent + STRIDE;
    pthread_mutex_unlock(&sections->lock);
    if (recycles)
        memory_recycle(data + spent, data + start, size);
    else
        memory_populate(data + start, size);
    pthread_mutex_lock(&sections->lock);
}

void sections_start_rolling(struct sections *sections, enum section_id id)
{
    LOCK_SCOPE(&sections->lock);
    struct section *section = &sections->all[id];
    section->rolling = true;
    section->discarded = section->unwanted = 0;
}

void sections_give_back(struct sections *sections, enum section_id id, uint64_t offset)
{
    pthread_mutex_lock(&sections->lock);
    struct section *section = &sections->all[id];
    section->unwanted = MAX(section->unwanted, offset);

    /* A section that is still being inflated recycles its pages instead. */
    const uint64_t start = section->discarded, end = MIN(section->unwanted, section->size);
    const bool discards = section->ready == section->size && end >= start + STRIDE &&
                          (section->packed.codec != CODEC_NONE || sections->is_mapped);
    if (discards)
        section->discarded = end;
    pthread_mutex_unlock(&sections->lock);
    if (discards)
        discard(section->data, start, end);
}
