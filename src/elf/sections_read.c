#include "elf/sections_read.h"

#include "elf/sections_pages.h"

#include <sys/param.h>

enum {
    /* ISA-L copies its window at each call, which a piece must dwarf. */
    PIECE_SIZE = 512 * KIB,
    /* How far a rolling section is inflated ahead of its readers. */
    MAX_LEAD = 24 * MIB,
};

/* The lock is held on entry and exit, here and in the static functions that follow. */
static void inflate_piece(struct sections *sections, struct section *section)
{
    section->busy = true;
    const uint64_t start = section->ready;
    const size_t size = MIN(section->size - start, PIECE_SIZE);
    while (section->prepared < start + size)
        pages_prepare(sections, section, true);
    pthread_mutex_unlock(&sections->lock);

    if (!section->inflater)
        section->inflater = inflater_create(&section->packed);
    const size_t consumed = inflater_consumed(section->inflater);
    const bool sound = inflater_read(section->inflater, (uint8_t *)section->data + start, size);
    if (sections->is_mapped)
        pages_discard(section->packed.data, consumed, inflater_consumed(section->inflater));
    if (!sound || start + size == section->size) {
        inflater_destroy(section->inflater);
        section->inflater = NULL;
    }

    pthread_mutex_lock(&sections->lock);
    if (sound)
        section->ready = start + size;
    else
        section->problem = "corrupt compressed data";
    section->busy = false;
    pthread_cond_broadcast(&sections->advanced);
}

static uint64_t backlog(const struct section *section)
{
    return section->problem ? 0 : section->size - section->ready;
}

/* The section with the most left to inflate, of those that can advance now. */
static struct section *most_urgent(struct sections *sections)
{
    struct section *best = NULL;
    for (struct section *section = sections->all; section < sections->all + SECTION_COUNT;
         section++) {
        const uint64_t reader = MAX(section->unwanted, section->awaited);
        const bool too_far =
            section->rolling && section->ready > reader && section->ready - reader > MAX_LEAD;
        if (!section->busy && !too_far && backlog(section) > (best ? backlog(best) : 0))
            best = section;
    }
    return best;
}

/* Whether to take page faults for the thread that is inflating SECTION. */
static bool needs_pages(const struct section *section)
{
    return !section->rolling && section->prepared < MIN(section->ready + MAX_LEAD, section->size);
}

static bool reach(struct sections *sections, struct section *section, uint64_t end)
{
    section->awaited = MAX(section->awaited, end);
    while (section->ready < end && !section->problem) {
        struct section *next = section->busy ? most_urgent(sections) : section;
        if (next)
            inflate_piece(sections, next);
        else if (needs_pages(section))
            pages_prepare(sections, section, false);
        else
            pthread_cond_wait(&sections->advanced, &sections->lock);
    }
    return section->ready >= end;
}

static void touch(struct sections *sections)
{
    /* Test first, so that the threads do not fight over the cache line. */
    if (!atomic_load_explicit(&sections->touched, memory_order_relaxed))
        sections->touched = true;
}

struct cursor sections_read(struct sections *sections, enum section_id id, uint64_t offset,
                            uint64_t size)
{
    const uint8_t *const nothing = (const uint8_t *)"";
    const struct cursor failed = {nothing, nothing, .failed = true};
    struct section *section = &sections->all[id];
    touch(sections);
    if (offset >= section->size)
        return failed;
    const uint64_t end = offset + MIN(size, section->size - offset);
    if (section->ready < end) {
        LOCK_SCOPE(&sections->lock);
        if (!reach(sections, section, end))
            return failed;
    }
    return (struct cursor){section->data + offset, section->data + end, sections->big_endian,
                           false};
}

const char *sections_string(struct sections *sections, enum section_id id, uint64_t offset)
{
    touch(sections);
    const struct section *section = &sections->all[id];
    return offset < section->size ? (const char *)section->data + offset : NULL;
}

bool sections_await_string(struct sections *sections, const char *string)
{
    static const enum section_id pools[] = {SECTION_STR, SECTION_LINE_STR};
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        const struct section *section = &sections->all[pools[i]];
        for (uint64_t offset = (uintptr_t)string - (uintptr_t)section->data;
             offset < section->size && section->ready < section->size; offset += KIB) {
            const struct cursor piece = sections_read(sections, pools[i], offset, KIB);
            if (piece.failed || memchr(piece.next, '\0', cursor_left(&piece)))
                return !piece.failed;
        }
    }
    return true;
}

uint64_t sections_backlog(struct sections *sections)
{
    LOCK_SCOPE(&sections->lock);
    uint64_t total = 0;
    for (enum section_id id = 0; id < SECTION_COUNT; id++)
        total += backlog(&sections->all[id]);
    return total;
}

bool sections_take_lead(struct sections *sections, enum section_id id)
{
    LOCK_SCOPE(&sections->lock);
    struct section *section = &sections->all[id];
    const uint64_t before = section->ready;
    while (!section->busy && backlog(section) && section->ready < MAX_LEAD)
        inflate_piece(sections, section);
    return section->ready > before;
}

void sections_work_ahead(struct sections *sections)
{
    LOCK_SCOPE(&sections->lock);
    for (struct section *next = most_urgent(sections); next; next = most_urgent(sections))
        inflate_piece(sections, next);
}

bool sections_finish(struct sections *sections)
{
    if (!sections->touched)
        return true;
    sections_work_ahead(sections);
    LOCK_SCOPE(&sections->lock);
    bool sound = true;
    for (struct section *section = sections->all; section < sections->all + SECTION_COUNT;
         section++)
        sound &= reach(sections, section, section->size) && !section->problem;
    return sound;
}
