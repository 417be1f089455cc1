#include "output/profile.h"

enum { LABEL_COUNT = 2 };

/* The frames that one site stands for, innermost first. */
struct expansion {
    const struct profile_frame **frames;
    size_t count;
};

/* Newer versions of perf print a function's parameters, and older ones do not. */
static struct text without_parameters(struct text name)
{
    struct text rest = name;
    const char *clone = text_find(rest, TEXT(" [clone "));
    rest = clone ? text_between(rest.data, clone) : rest;
    text_drop(&rest, TEXT(" const"));
    size_t depth = 0;
    for (size_t at = rest.size; at > 1 && (depth || rest.data[at - 1] == ')');) {
        at--;
        depth += (size_t)(rest.data[at] == ')') - (size_t)(rest.data[at] == '(');
        if (depth == 0)
            return text_ends_with((struct text){rest.data, at}, TEXT("operator"))
                       ? name
                       : (struct text){rest.data, at};
    }
    return name;
}

/* The outermost level goes by the input's name for it; if that is absent or mangled, by ours; else
 * by its module. */
static void print_level_name(const struct printer *printer, const struct site *site,
                             const struct answer *answer, const struct level *level)
{
    struct name *name = sure_level_name(printer, answer, level);
    const bool is_mangled = name && site->symbol.size > 2 && name_looks_mangled(site->symbol.data);
    if (!level_is_inlined(level) && site->symbol.size && !is_mangled) {
        printer->escape(printer->out, without_parameters(site->symbol));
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

/* Writes a frame's key: its name, and any file and line. Returns the sizes of the first two. */
static struct profile_frame print_key(const struct printer *printer, const struct site *site,
                                      const struct answer *answer, const struct level *level)
{
    struct buffer *out = printer->out;
    struct profile_frame frame = {};
    out->count = 0;
    print_level_name(printer, site, answer, level);
    frame.name.size = out->count;
    if (printer->style->source_lines && place_is_known(level->place)) {
        buffer_add_char(out, '\0');
        print_file(printer, level->place.file);
        frame.file.size = out->count - frame.name.size - 1;
        frame.line = level->place.line;
        buffer_add(out, TEXT_OF_OBJECT(frame.line));
    }
    return frame;
}

void profile_spell(struct printer *printer, const struct site *site)
{
    const struct answer answer = printer_answer(printer, site_request(printer->batch, site));
    struct level level = level_first(&answer);
    do
        print_key(printer, site, &answer, &level);
    while (level_next(&level));
    printer->out->count = 0;
}

/* The one frame with this KEY, whose parts have the sizes in SHAPE. */
static const struct profile_frame *intern(struct profile *profile, struct text key,
                                          struct profile_frame shape)
{
    const uint64_t hash = text_hash(key);
    const struct profile_frame *known = table_find_text(&profile->frames_by_key, hash, key);
    if (known)
        return known;
    shape.key = arena_text(&profile->arena, key);
    shape.name.data = shape.key.data;
    shape.file.data = text_end(shape.name) + 1;
    return table_add(&profile->frames_by_key, hash,
                     arena_copy(&profile->arena, &shape, sizeof shape), &profile->arena);
}

static void expand(struct profile *profile, struct printer *printer, const struct site *site,
                   const struct request *request)
{
    const struct answer answer = printer_answer(printer, request);
    struct level level = level_first(&answer);
    do {
        const struct profile_frame shape = print_key(printer, site, &answer, &level);
        const struct profile_frame *frame = intern(profile, buffer_text(printer->out), shape);
        VECTOR_PUSH(&profile->arena, &profile->key, frame);
    } while (level_next(&level));
}

static void close_stack(struct profile *profile)
{
    const size_t size = profile->key.count;
    profile->key.count = 0;
    if (size == 0 || profile->is_void || (size == LABEL_COUNT && !profile->open.is_certain))
        return;
    const struct text key = {(const char *)profile->key.items, size * sizeof(void *)};
    const uint64_t hash = text_hash(key);
    struct profile_stack *stack = table_find_text(&profile->stacks_by_key, hash, key);
    if (!stack) {
        const struct profile_frame *const *parts = arena_copy(&profile->arena, key.data, key.size);
        stack = ARENA_NEW(&profile->arena, struct profile_stack, {(const char *)parts, key.size},
                          parts[0], parts[1], parts + LABEL_COUNT, size - LABEL_COUNT, 0);
        VECTOR_PUSH(&profile->arena, &profile->stacks, stack);
        table_add(&profile->stacks_by_key, hash, stack, &profile->arena);
    }
    stack->weight += profile->open.weight;
}

static void open_stack(struct profile *profile, const struct printer *printer,
                       const struct stack *stack)
{
    close_stack(profile);
    profile->open = (struct stack){.is_certain = stack->is_certain, .weight = stack->weight};
    profile->is_void = stack->origin && stack->weight == 0;
    const struct text labels[LABEL_COUNT] = {stack->command, stack->event};
    for (size_t i = 0; i < LABEL_COUNT; i++) {
        printer->out->count = 0;
        printer->escape(printer->out, labels[i]);
        const struct text name = buffer_text(printer->out);
        const struct profile_frame *label =
            name.size ? intern(profile, name, (struct profile_frame){.name = name}) : nullptr;
        VECTOR_PUSH(&profile->arena, &profile->key, label);
    }
}

/* EXPANSIONS has one for each site, which is worked out when a frame is first there. */
static void add_frame(struct profile *profile, struct printer *printer, struct stack_frame frame,
                      struct expansion *expansions, struct arena *scratch)
{
    profile_frame_vector *key = &profile->key;
    struct expansion *expansion = &expansions[frame.site->number];
    if (frame.role == FRAME_EXPANDED) {
        static const struct request none = {};
        expand(profile, printer, frame.site, &none);
    } else if (expansion->count) {
        VECTOR_RESERVE(&profile->arena, key, expansion->count);
        for (size_t i = 0; i < expansion->count; i++)
            key->items[key->count++] = expansion->frames[i];
    } else {
        const size_t before = key->count;
        expand(profile, printer, frame.site, site_request(printer->batch, frame.site));
        expansion->count = key->count - before;
        expansion->frames =
            arena_copy(scratch, key->items + before, expansion->count * sizeof(void *));
    }
}

void profile_add(struct profile *profile, struct printer *printer)
{
    const struct stacks *stacks = &printer->batch->stacks;
    struct arena *scratch = &printer->worker->scratch;
    ARENA_SCOPE(scratch);
    struct expansion *expansions = ARENA_ZEROS(scratch, struct expansion, stacks->sites.count);
    size_t next_frame = 0;
    for (size_t i = 0; i <= stacks->all.count; i++) {
        const struct stack *stack = i < stacks->all.count ? &stacks->all.items[i] : nullptr;
        for (; next_frame < (stack ? stack->first_frame : stacks->frames.count); next_frame++)
            if (stacks->frames.items[next_frame].role != FRAME_REPEATED &&
                stacks->frames.items[next_frame].role != FRAME_DOUBTFUL)
                add_frame(profile, printer, stacks->frames.items[next_frame], expansions, scratch);
        if (stack)
            open_stack(profile, printer, stack);
    }
    printer->out->count = 0;
}

void profile_finish(struct profile *profile)
{
    close_stack(profile);
}
