#include "elf/sections.h"

#include <sys/param.h>

enum {
    /* ISA-L copies its window at each call, which a piece must dwarf. */
    PIECE_SIZE = 512 * KIB,
    /* Pages come and go in strides, since each call interrupts every processor.
     * The kernel moves an aligned stride as one page table. */
    STRIDE = 2 * MIB,
    /* How far a rolling section is inflated ahead of its readers. */
    MAX_LEAD = 24 * MIB,
};

const char *section_name(enum section_id id)
{
    static const char *const names[SECTION_COUNT] = {
        [SECTION_INFO] = "info",
        [SECTION_ABBREV] = "abbrev",
        [SECTION_ADDR] = "addr",
        [SECTION_ARANGES] = "aranges",
        [SECTION_CU_INDEX] = "cu_index",
        [SECTION_LINE] = "line",
        [SECTION_LINE_STR] = "line_str",
        [SECTION_RANGES] = "ranges",
        [SECTION_RNGLISTS] = "rnglists",
        [SECTION_STR] = "str",
        [SECTION_STR_OFFSETS] = "str_offsets",
    };
    return names[id];
}

/* Returns SECTION_COUNT for a section that we do not read. */
static enum section_id identify(const struct image_section *section, bool split)
{
    struct text name = text_of(section->name);
    /* Members of a group hold type units. */
    if (section->header.sh_type == SHT_NOBITS || section->header.sh_size == 0 ||
        section->header.sh_flags & SHF_GROUP ||
        !(text_take(&name, TEXT(".debug_")) || text_take(&name, TEXT(".zdebug_"))))
        return SECTION_COUNT;
    const bool is_split = text_drop(&name, TEXT(".dwo"));
    enum section_id id = 0;
    while (id < SECTION_COUNT && !text_equals(name, text_of(section_name(id))))
        id++;
    return is_split == split || id == SECTION_CU_INDEX ? id : SECTION_COUNT;
}

bool sections_exist(const struct image *image)
{
    for (struct image_section section = {0}; image_next_section(image, &section);)
        if (identify(&section, false) == SECTION_INFO)
            return true;
    return false;
}

struct sections *sections_create(const char *path, bool big_endian, struct arena *arena)
{
    return ARENA_NEW(arena, struct sections, .path = path, .big_endian = big_endian,
                     .lock = PTHREAD_MUTEX_INITIALIZER, .advanced = PTHREAD_COND_INITIALIZER);
}

void sections_add(struct sections *sections, enum section_id id, struct packed packed,
                  struct arena *arena)
{
    struct section *section = &sections->all[id];
    *section =
        (struct section){.data = packed.data, .size = packed.inflated_size, .packed = packed};
    if (packed.codec != CODEC_NONE) {
        uint8_t *data = arena_allocate(arena, section->size + 1);
        data[section->size] = '\0'; /* Ends the last string, whatever the stream holds. */
        section->data = data;
        return;
    }
    if (id == SECTION_STR || id == SECTION_LINE_STR)
        while (section->size && section->data[section->size - 1] != '\0')
            section->size--;
    section->ready = section->size;
}

struct sections *sections_of(const struct image *image, bool split, struct arena *arena)
{
    struct sections *sections =
        sections_create(image->path, image->header.e_ident[EI_DATA] == ELFDATA2MSB, arena);
    sections->mapped = image->mapped;
    /* The last of a name wins: in a .dwo file GCC puts each type unit in a section
     * of its own, before the one that holds the code. */
    struct image_section last[SECTION_COUNT + 1] = {0};
    for (struct image_section found = {0}; image_next_section(image, &found);)
        last[identify(&found, split)] = found;

    for (enum section_id id = 0; id < SECTION_COUNT; id++) {
        struct packed packed;
        if (last[id].handle && !(sections->all[id].problem = packed_read(
                                     &packed, image->elf, last[id].handle, last[id].name)))
            sections_add(sections, id, packed, arena);
    }
    return sections;
}

bool sections_add_part(struct sections *sections, const struct sections *whole, enum section_id id,
                       uint64_t offset, uint64_t size)
{
    const struct section *section = &whole->all[id];
    if (offset > section->size || size > section->size - offset)
        return false;
    if (size)
        sections_add(sections, id, (struct packed){CODEC_NONE, section->data + offset, size, size},
                     NULL);
    return true;
}

/* Discards the bytes of DATA between two offsets, each rounded down to a stride. */
static void discard_strides(const uint8_t *data, uint64_t start, uint64_t end)
{
    start -= MIN(start, ((uintptr_t)data + start) % STRIDE);
    end -= MIN(end, ((uintptr_t)data + end) % STRIDE);
    memory_discard(data + start, end - start);
}

/* The lock is held on entry and exit, here and in the static functions that follow. */
static void discard_unwanted(struct sections *sections, struct section *section)
{
    const uint64_t start = section->discarded;
    const uint64_t end = MIN(section->unwanted, section->size);
    if (end < start + STRIDE || (section->packed.codec == CODEC_NONE && !sections->mapped))
        return;
    section->discarded = end;
    pthread_mutex_unlock(&sections->lock);
    discard_strides(section->data, start, end);
    pthread_mutex_lock(&sections->lock);
}

/* How far it is from OFFSET to the start of a stride; zero if one starts there. */
static uint64_t to_stride(const struct section *section, uint64_t offset)
{
    return -((uintptr_t)section->data + offset) % STRIDE;
}

/* Gives SECTION the pages of its next stride: with MAY_RECYCLE, ones that it is done with. */
static void prepare_stride(struct sections *sections, struct section *section, bool may_recycle)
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

static void inflate_piece(struct sections *sections, struct section *section)
{
    section->busy = true;
    const uint64_t start = section->ready;
    const size_t size = MIN(section->size - start, PIECE_SIZE);
    while (section->prepared < start + size)
        prepare_stride(sections, section, true);
    pthread_mutex_unlock(&sections->lock);

    if (!section->inflater)
        section->inflater = inflater_create(&section->packed);
    const size_t consumed = inflater_consumed(section->inflater);
    const bool sound = inflater_read(section->inflater, (uint8_t *)section->data + start, size);
    if (sections->mapped)
        discard_strides(section->packed.data, consumed, inflater_consumed(section->inflater));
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
            prepare_stride(sections, section, false);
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

void sections_give_back(struct sections *sections, enum section_id id, uint64_t offset)
{
    LOCK_SCOPE(&sections->lock);
    struct section *section = &sections->all[id];
    if (offset == 0)
        section->discarded = section->unwanted = 0;
    section->rolling = true;
    section->unwanted = MAX(section->unwanted, offset);
    /* A section that is still being inflated recycles its pages instead. */
    if (section->ready == section->size)
        discard_unwanted(sections, section);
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
