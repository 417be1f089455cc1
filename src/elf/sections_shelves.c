#include "elf/sections_shelves.h"

#include "elf/relay.h"

#include <sys/param.h>
#include <unistd.h>

enum {
    RETURNED_SIZE = 4 * MIB,
    /* So that a long run spends no more on this than on inflating the section a few times. */
    MAX_RETURNS = 8,
    /* The kernel maps more of a file than is read, on both sides. */
    MAPPED_MARGIN = 2 * MIB,
};

void shelves_plan(struct sections *sections, enum section_id id, struct shelf *shelves,
                  size_t count)
{
    LOCK_SCOPE(&sections->lock);
    struct section *section = &sections->all[id];
    const uintptr_t page = (uintptr_t)getpagesize(), data = (uintptr_t)section->data;
    for (struct shelf *shelf = shelves; shelf < shelves + count; shelf++) {
        const uint64_t start = shelf->start + -(data + shelf->start) % page;
        const uint64_t end = shelf->end - MIN((data + shelf->end) % page, shelf->end);
        *shelf = (struct shelf){start, MAX(start, end), sections, section,
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    }
    section->shelves = (struct shelves){shelves, .count = count};
    STAILQ_INIT(&section->shelves.returned);
}

void shelves_save(struct section *section, size_t size)
{
    struct shelves *shelves = &section->shelves;
    while (shelves->passed < shelves->count && shelves->all[shelves->passed].start < section->ready)
        shelves->passed++;
    relay_expect_saves(section->relay, shelves->passed < shelves->count);
    for (size_t i = shelves->passed;
         i < shelves->count && shelves->all[i].start < section->ready + size; i++) {
        struct shelf *shelf = &shelves->all[i];
        struct checkpoint *checkpoint = relay_save(section->relay);
        if (checkpoint) {
            free(shelf->checkpoint);
            shelf->checkpoint = checkpoint;
            shelf->checkpoint_offset = section->ready;
        }
    }
}

void shelf_put_away(struct shelf *shelf)
{
    if (!shelf->checkpoint)
        return;
    memory_discard(shelf->section->data + shelf->start, shelf->end - shelf->start);
    shelf->is_away = true;
}

/* Should the file have changed, this leaves zeros or nonsense, and whoever watches it will know. */
static void inflate_again(struct shelf *shelf)
{
    const struct section *section = shelf->section;
    uint8_t *const start = (uint8_t *)section->data + shelf->start;
    const size_t size = shelf->end - shelf->start;
    struct inflater *inflater = inflater_resume(shelf->checkpoint);
    const size_t consumed = inflater_consumed(inflater);
    memory_populate(start, size);
    if (shelf->checkpoint_offset < shelf->start) {
        for (uint64_t left = shelf->start - shelf->checkpoint_offset; size && left;
             left -= MIN(left, size))
            inflater_read(inflater, start, MIN(left, size));
        free(shelf->checkpoint);
        shelf->checkpoint = inflater_save(inflater);
        shelf->checkpoint_offset = shelf->start;
    }
    inflater_read(inflater, start, size);
    const size_t first = consumed - MIN(consumed, MAPPED_MARGIN);
    if (shelf->sections->is_mapped)
        memory_discard(section->packed.data + first,
                       MIN(inflater_consumed(inflater) + MAPPED_MARGIN, section->packed.size) -
                           first);
    inflater_destroy(inflater);
}

void shelf_bring_back(struct shelf *shelf)
{
    LOCK_SCOPE(&shelf->lock);
    if (!shelf->is_away)
        return;
    inflate_again(shelf);
    shelf->is_away = false;
    if (++shelf->returns < MAX_RETURNS) {
        struct shelves *shelves = &shelf->section->shelves;
        pthread_mutex_lock(&shelf->sections->lock);
        STAILQ_INSERT_TAIL(&shelves->returned, shelf, link);
        shelves->returned_size += shelf->end - shelf->start;
        pthread_mutex_unlock(&shelf->sections->lock);
    }
}

void shelves_tidy(struct sections *sections, enum section_id id, bool keeps_all)
{
    struct shelves *shelves = &sections->all[id].shelves;
    while (shelves->returned_size > (keeps_all ? 0 : RETURNED_SIZE)) {
        struct shelf *oldest = STAILQ_FIRST(&shelves->returned);
        STAILQ_REMOVE_HEAD(&shelves->returned, link);
        shelves->returned_size -= oldest->end - oldest->start;
        if (!keeps_all)
            shelf_put_away(oldest);
    }
}

void shelves_close(struct section *section)
{
    for (size_t i = 0; i < section->shelves.count; i++)
        free(section->shelves.all[i].checkpoint);
    section->shelves = (struct shelves){};
}
