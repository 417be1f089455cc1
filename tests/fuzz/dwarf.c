/* Fuzzes the DWARF reader. An input is a byte of flags, and then the sections of the main,
 * the alternate and the split file, in the order of enum section_id, each after a mark. */
#include "dwarf/engine.h"
#include "harness.h"

enum {
    BIG_ENDIAN_FLAG = 1,
    CODE_AT_ZERO_FLAG = 2,
    DETAIL_SHIFT = 2,
    WORDING_SHIFT = 4,
    SURVEY_FLAG = 64,
    ADDRESS_COUNT = 256
};

#define MARK TEXT("\376SEC")

static struct sections *take_sections(struct text *input, bool big_endian, struct arena *arena)
{
    struct sections *sections = sections_create("input", big_endian, arena);
    for (enum section_id id = 0; id < SECTION_COUNT && text_take(input, MARK); id++) {
        const size_t size = (size_t)((text_find(*input, MARK) ?: text_end(*input)) - input->data);
        /* A copy that ends where its block does, so that any overrun shows. */
        uint8_t *copy = (uint8_t *)arena_allocate(arena, size) + -size % 8;
        memcpy(copy, input->data, size);
        sections_add(sections, id, (struct packed){CODEC_NONE, copy, size, size}, arena);
        *input = text_after(*input, size);
    }
    return sections;
}

static struct sections *offer_once(void *sections, struct split_search *search, struct worker *)
{
    return search->progress.candidate++ ? nullptr : sections;
}

static void use(void *, const struct split_search *, struct worker *)
{
}

static enum code_fit fit(void *, struct range range, const struct function_names *, struct worker *)
{
    return range.end % (FIT_NONE + 1);
}

static void touch_locals(const struct frame *frame, struct source *source, struct worker *worker)
{
    while (frame && frame->caller)
        frame = frame->caller;
    const struct locals locals =
        frame ? source->methods->locals(source, frame, worker) : (struct locals){};
    for (size_t i = 0; i < locals.count; i++)
        touch(locals.items[i].name);
}

static void touch_survey(struct survey survey)
{
    for (size_t i = 0; i < survey.count; i++)
        for (size_t at = 0; at < survey.stretches[i].count; at++)
            touch_location(&survey.stretches[i].runs[at].location);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    struct worker *worker = pool_create(1);
    struct shared_arena memory = shared_arena_create(worker->pool);
    struct arena *arena = shared_arena_part(&memory, worker);
    struct text input = {(const char *)data + 1, size - 1};
    const uint64_t low = data[0] & CODE_AT_ZERO_FLAG ? 0 : 0x1000;
    struct engine_input parts = {.code = {low, low + 0x1000, fit, nullptr}};
    parts.sections = take_sections(&input, data[0] & BIG_ENDIAN_FLAG, arena);
    parts.alternate = take_sections(&input, data[0] & BIG_ENDIAN_FLAG, arena);
    parts.split_finder = (struct split_finder){
        offer_once, use, take_sections(&input, data[0] & BIG_ENDIAN_FLAG, arena)};
    struct source *source = engine_create(&parts, &memory, worker);

    /* All of it at once; or a few addresses, then many, and then the last batch. */
    if (data[0] & SURVEY_FLAG)
        touch_survey(source->methods->survey(source, worker));
    uint64_t addresses[ADDRESS_COUNT];
    struct location locations[ADDRESS_COUNT];
    for (size_t round = 0; round < 3 && !(data[0] & SURVEY_FLAG); round++) {
        const size_t count = round == 0 ? 4 : ADDRESS_COUNT;
        for (size_t i = 0; i < count; i++)
            addresses[i] = low + round + i * (round == 0 ? 0x90 : 3);
        if (round == 1)
            source->methods->variables(source, worker);
        (round == 2 ? source->methods->consume : source->methods->locate)(
            source,
            &(struct source_query){addresses,
                                   count,
                                   locations,
                                   (data[0] >> DETAIL_SHIFT) % 3,
                                   {(data[0] >> WORDING_SHIFT) % DEMANGLING_COUNT, data[0] >> 7},
                                   nullptr},
            worker);
        for (size_t i = 0; i < count; i++)
            touch_location(&locations[i]);
        for (size_t i = 0; round == 0 && i < count; i++)
            touch_locals(locations[i].frame, source, worker);
    }
    source->methods->close(source);
    shared_arena_destroy(&memory);
    pool_destroy(worker->pool);
    return 0;
}
