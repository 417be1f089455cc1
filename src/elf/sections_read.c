#include "elf/sections_read.h"

#include "elf/relay.h"
#include "elf/sections_pages.h"
#include "elf/sections_shelves.h"

#include <sys/param.h>

enum {
    /* How far a rolling section is inflated ahead of its readers. */
    MAX_LEAD = 24 * MIB,
    /* Less than this is inflated before a new thread would get to it. */
    THREAD_WORTH = 512 * KIB,
};

/* The lock is held on entry and exit, here and in the static functions that follow. */
static void inflate_piece(struct sections *sections, struct section *section)
{
    section->busy = true;
    const struct relay_sizes sizes = relay_sizes_for(&section->packed);
    if (!section->relay)
        section->relay = relay_create(&section->packed, sizes, &sections->lock);
    struct relay *relay = section->relay;
    const uint64_t start = section->ready;
    while (section->prepared < MIN(start + sizes.piece, section->size))
        pages_prepare(sections, section, true);

    shelves_save(section, sizes.piece);
    const size_t consumed = relay_consumed(relay);
    const ssize_t size = relay_lead(relay, (uint8_t *)section->data + start);
    if (sections->is_mapped)
        pages_discard_input(sections, section, consumed, relay_consumed(relay));
    if (size < 0 || start + (size_t)size == section->size) {
        section->relay = nullptr;
        relay_destroy(relay);
    }
    if (size < 0)
        section->problem = "corrupt compressed data";
    else
        section->ready = start + (size_t)size;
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
    struct section *best = nullptr;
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
        else if (!section->relay || !relay_scout(section->relay))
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

bool sections_would_wait(struct sections *sections, enum section_id id, uint64_t offset,
                         uint64_t size)
{
    const struct section *section = &sections->all[id];
    if (offset >= section->size || section->ready >= offset + MIN(size, section->size - offset))
        return false;
    LOCK_SCOPE(&sections->lock);
    return !section->problem;
}

const char *sections_string(struct sections *sections, enum section_id id, uint64_t offset)
{
    touch(sections);
    const struct section *section = &sections->all[id];
    return offset < section->size ? (const char *)section->data + offset : nullptr;
}

bool sections_await_string(struct sections *sections, const char *string)
{
    static const enum section_id pools[] = {SECTION_STR, SECTION_LINE_STR};
    for (size_t i = 0; i < countof(pools); i++) {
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

size_t sections_most_threads(struct sections *sections)
{
    LOCK_SCOPE(&sections->lock);
    uint64_t total = 0;
    size_t streams = 0, scouts = 0;
    for (const struct section *section = sections->all; section < sections->all + SECTION_COUNT;
         section++) {
        total += backlog(section);
        streams += backlog(section) > 0;
        if (backlog(section))
            scouts = MAX(scouts, relay_most_scouts(&section->packed));
    }
    return MIN(streams + scouts, total / THREAD_WORTH);
}

void sections_take_lead(struct sections *sections, enum section_id id)
{
    LOCK_SCOPE(&sections->lock);
    struct section *section = &sections->all[id];
    while (!section->busy && backlog(section) && section->ready < MAX_LEAD)
        inflate_piece(sections, section);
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

void sections_close(struct sections *sections)
{
    LOCK_SCOPE(&sections->lock);
    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        if (sections->all[id].relay)
            relay_destroy(sections->all[id].relay);
        sections->all[id].relay = nullptr;
        shelves_close(&sections->all[id]);
    }
}
