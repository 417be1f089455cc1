/* The part of profile.h that reads batches. */
#include "base/build_id.h"
#include "output/counted.h"
#include "output/excerpt.h"
#include "output/profile/profile.h"

enum { EXCERPT_INDENT = 8 };

/* A profile, while a batch is added to it. */
struct summing {
    struct profile *profile;
    struct printer *printer;
    uint32_t *locations;           /* For each site; zero until a frame is there. */
    struct buffer location, stack; /* The records in hand. */

    /* Most stacks have the labels of the one before. */
    const struct stack_origin *last_origin;
    uint32_t last_event, last_command;
};

/* Of what has been printed, which it takes away. */
static uint32_t intern_printed(const struct summing *summing)
{
    struct buffer *out = summing->printer->out;
    const struct text text = buffer_text(out);
    out->count = 0;
    return text.size ? intern(&summing->profile->strings, text, &summing->profile->arena) : 0;
}

static uint32_t intern_text(const struct summing *summing, struct text text)
{
    summing->printer->escape(summing->printer->out, text);
    return intern_printed(summing);
}

static uint32_t intern_frame(struct profile *profile, struct profile_function function,
                             struct profile_frame frame)
{
    frame.function = intern(&profile->functions, TEXT_OF_OBJECT(function), &profile->arena);
    return intern(&profile->frames, TEXT_OF_OBJECT(frame), &profile->arena);
}

void profile_init(struct profile *profile, enum profile_detail detail)
{
    *profile = (struct profile){.detail = detail};
    struct arena *arena = &profile->arena;
    intern(&profile->strings, TEXT(""), arena);
    intern_frame(profile, (struct profile_function){.kind = NO_CODE}, (struct profile_frame){});
    INTERN_RECORD(&profile->mappings, arena, struct profile_mapping);
    INTERN_RECORD(&profile->locations, arena, struct profile_location);
    INTERN_RECORD(&profile->events, arena, uint32_t);
}

static struct text module_path(const struct printer *printer, const struct site *site)
{
    const struct module_ref *ref = printer->request->ref;
    return site->module.size || !ref || !ref->name ? site->module : text_of(ref->name);
}

/* The outermost level goes by the input's name for it; else by ours; else by its module. */
static void print_level_name(const struct printer *printer, const struct site *site,
                             const struct answer *answer, const struct level *level)
{
    const bool is_named = !level_is_inlined(level) && site->symbol.size &&
                          (level->is_innermost || !site->names_inlined);
    struct name *name = is_named ? nullptr : sure_level_name(printer, answer, level);
    if (is_named) {
        print_site_symbol(printer, site, answer);
    } else if (level_is_inlined(level) || name) {
        print_name(printer, name);
    } else {
        struct text module = text_basename(site->module);
        text_take(&module, TEXT("["));
        text_drop(&module, TEXT("]"));
        buffer_add_char(printer->out, '[');
        printer->escape(printer->out, module.size ? module : TEXT("unknown"));
        buffer_add_char(printer->out, ']');
    }
}

static bool has_line(const struct profile *profile, const struct level *level)
{
    return profile->detail >= PROFILE_LINES && place_is_known(level->place);
}

void profile_spell(const struct profile *profile, struct printer *printer, const struct site *site)
{
    const struct answer answer = printer_answer(printer, site_request(printer->batch, site));
    struct level level = level_first(&answer);
    do {
        if (!answer_is_empty(&answer))
            print_level_name(printer, site, &answer, &level);
        if (has_line(profile, &level))
            print_file(printer, level.place.file);
        printer->out->count = 0;
    } while (level_next(&level));
}

/* That of the request in hand. */
static uint32_t intern_mapping(const struct summing *summing, struct text path)
{
    const struct request *request = summing->printer->request;
    const struct text id = request->ref ? request->ref->build_id : TEXT("");
    struct profile_mapping mapping = {request_segment(request), .path = intern_text(summing, path)};
    mapping.build_id = intern_text(summing, text_of(build_id_to_hex(id).digits));
    return intern(&summing->profile->mappings, TEXT_OF_OBJECT(mapping), &summing->profile->arena);
}

static uint32_t intern_location(struct summing *summing, const struct stack_frame *given)
{
    struct profile *profile = summing->profile;
    struct printer *printer = summing->printer;
    const struct site *site = given->site;
    const struct answer answer = printer_answer(printer, site_request(printer->batch, site));
    const struct text path = module_path(printer, site);
    struct profile_location head = {};
    if (profile->detail == PROFILE_ADDRESSES)
        head = (struct profile_location){printer->request->slot ? answer.address : 0,
                                         .mapping = intern_mapping(summing, path)};
    const bool is_in_module = given->role != FRAME_INLINED;
    struct profile_function function = {
        .module = is_in_module ? intern_text(summing, text_basename(path)) : 0, site->kind};

    struct buffer *record = &summing->location;
    record->count = 0;
    buffer_extend(record, sizeof head);
    struct level level = level_first(&answer);
    do {
        print_level_name(printer, site, &answer, &level);
        function.name = intern_printed(summing);
        struct profile_frame frame = {.is_inlined = level_is_inlined(&level) || !is_in_module};
        if (has_line(profile, &level)) {
            print_file(printer, level.place.file);
            frame.file = intern_printed(summing);
            frame.line = level.place.line;
        }
        const uint32_t number = intern_frame(profile, function, frame);
        buffer_add(record, TEXT_OF_OBJECT(number));
        head.depth++;
    } while (level_next(&level));
    memcpy(record->items, &head, sizeof head);
    return intern(&profile->locations, buffer_text(record), &profile->arena);
}

/* The module may be closed by the time that the report is printed, and its sources with it. */
static void keep_excerpt(const struct summing *summing, const struct site *site)
{
    struct profile *profile = summing->profile;
    struct printer *printer = summing->printer;
    const struct profile_location *location =
        interned(&profile->locations, summing->locations[site->number]);
    if (table_find(&profile->excerpts, location->frames[0]))
        return;
    struct place place =
        printer_answer(printer, site_request(printer->batch, site)).location->place;
    place.column = 0;
    excerpts_add(printer, place.file);
    print_excerpt(printer, place, EXCERPT_INDENT, TEXT("\n"));
    const struct text excerpt = arena_text(&profile->arena, buffer_text(printer->out));
    printer->out->count = 0;
    table_add(&profile->excerpts, location->frames[0],
              arena_copy(&profile->arena, &excerpt, sizeof excerpt), &profile->arena);
}

static uint32_t intern_task(const struct summing *summing, struct maybe task)
{
    if (task.is_known && summing->profile->detail == PROFILE_ADDRESSES)
        buffer_add_decimal(summing->printer->out, task.value);
    return intern_printed(summing);
}

static void set_labels(struct summing *summing, const struct stack_origin *origin,
                       struct profile_stack *stack)
{
    struct profile *profile = summing->profile;
    const struct stack_origin *last = summing->last_origin;
    if (!last || !text_equals(origin->event, last->event))
        summing->last_event = INTERN_RECORD(&profile->events, &profile->arena, uint32_t,
                                            intern_text(summing, origin->event));
    if (!last || !text_equals(origin->command, last->command))
        summing->last_command = intern_frame(
            profile, (struct profile_function){intern_text(summing, origin->command), 0, NO_CODE},
            (struct profile_frame){});
    if (summing->last_event && (!profile->event || origin->event_rank < profile->event_rank)) {
        profile->event = summing->last_event;
        profile->event_rank = origin->event_rank;
    }
    summing->last_origin = origin;
    *stack = (struct profile_stack){summing->last_event, summing->last_command,
                                    .process = intern_task(summing, origin->process)};
    stack->thread = intern_task(summing, origin->thread);
}

static bool counts(const struct batch *batch, struct frame_span span,
                   const struct stack_frame *frame)
{
    /* Under the same name, it is a recursion. */
    return frame->role != FRAME_DOUBTFUL && !frame_is_redundant(batch, span, frame) &&
           !(frame_is_given_again(batch, span, frame) &&
             !text_equals(frame->site->symbol, frame[-1].site->symbol));
}

static void add_stack(struct summing *summing, size_t index)
{
    struct profile *profile = summing->profile;
    const struct batch *batch = summing->printer->batch;
    const struct stack *given = &batch->stacks.all.items[index];
    const struct frame_span span = stack_frames(batch, index);
    const bool is_sample = given->origin->kind == STACK_SAMPLE;
    summing->stack.count = 0;
    struct profile_stack *stack = (struct profile_stack *)buffer_extend(
        &summing->stack, sizeof *stack + (size_t)(span.end - span.first) * sizeof(uint32_t));
    set_labels(summing, given->origin, stack);
    for (const struct stack_frame *frame = span.first; frame < span.end; frame++) {
        if (!(is_sample && frame->role == FRAME_PLAIN) && !counts(batch, span, frame))
            continue;
        uint32_t *location = &summing->locations[frame->site->number];
        *location = *location ?: intern_location(summing, frame);
        if (stack->depth == 0 && summing->printer->style->has_context)
            keep_excerpt(summing, frame->site);
        stack->locations[stack->depth++] = *location;
    }
    if (stack->depth == 0 && !stack->command)
        return;

    const uint32_t number = intern(
        &profile->stacks, text_between((char *)stack, (char *)&stack->locations[stack->depth]),
        &profile->arena);
    if (number == profile->sums.count)
        VECTOR_PUSH(&profile->arena, &profile->sums, (struct profile_sum){});
    profile->sums.items[number].weight += given->weight;
    profile->sums.items[number].count++;
    profile->has_samples |= is_sample;
}

void profile_add(struct profile *profile, struct printer *printer)
{
    const struct stacks *stacks = &printer->batch->stacks;
    struct arena arena = {};
    struct summing summing = {profile,
                              printer,
                              ARENA_ZEROS(&arena, uint32_t, stacks->sites.count),
                              {.arena = &arena},
                              .stack = {.arena = &arena}};
    printer->out->count = 0;
    for (size_t i = 0; i < stacks->all.count; i++)
        if (stacks->all.items[i].weight)
            add_stack(&summing, i);
    arena_destroy(&arena);
}
