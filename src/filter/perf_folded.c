/* --perf --format=folded: one line for each distinct stack, "COMM;ROOT;...;LEAF WEIGHT". */
#include "filter/perf_script.h"

struct stack {
    struct text text;
    uint64_t weight;
};

/* A sample is folded as its lines are printed, and so may span batches. */
struct folder {
    struct perf_script script;
    struct arena *arena;
    struct table by_hash;
    VECTOR(struct stack *) stacks;
    struct text event; /* The first one; adding up different events would mean nothing. */
    bool has_said_events;

    bool is_open, is_counted, is_recognised;
    uint64_t weight;
    struct buffer stack;   /* The command, until the sample ends. */
    struct buffer frames;  /* Leaf first, */
    VECTOR(size_t) starts; /* and where each line's begin. */
};

void perf_folded_escape(struct buffer *out, struct text text)
{
    const size_t start = out->count;
    buffer_add_printable(out, text);
    for (size_t i = start; i < out->count; i++)
        if (out->items[i] == ';')
            out->items[i] = ':';
}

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

static void add_own_name(const struct printer *printer, const struct perf_frame *frame,
                         const struct answer *answer, const struct level *level)
{
    struct name *known =
        level->frame || level->place.file ? level_linker_name(answer, level) : NULL;
    struct text dso = text_basename(frame->dso);
    if (frame->symbol.size) {
        perf_folded_escape(printer->out, without_parameters(frame->symbol));
    } else if (known) {
        print_name(printer, known);
    } else {
        text_take(&dso, TEXT("["));
        text_drop(&dso, TEXT("]"));
        buffer_add_char(printer->out, '[');
        perf_folded_escape(printer->out, dso.size ? dso : TEXT("unknown"));
        buffer_add_char(printer->out, ']');
    }
}

/* Adds ";NAME" for each level from the outermost in to LEVEL. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining, which the engine limits.
static void add_levels(const struct printer *printer, const struct perf_frame *frame,
                       const struct answer *answer, struct level level)
{
    struct level caller = level;
    const bool is_inlined = level_next(&caller);
    if (is_inlined)
        add_levels(printer, frame, answer, caller);
    buffer_add_char(printer->out, ';');
    if (is_inlined)
        print_name(printer, level.frame->name);
    else
        add_own_name(printer, frame, answer, &level);
    if (printer->style->source_lines && level.place.file) {
        buffer_add_char(printer->out, ' ');
        print_file(printer, level.place.file);
        print_line_and_column(printer, (struct place){.line = level.place.line});
    }
}

static void add_frame(struct folder *folder, const struct printer *printer,
                      const struct perf_line *line)
{
    struct perf_site *site = line->site;
    struct printer into_frames = *printer;
    into_frames.out = &folder->frames;
    const size_t start = folder->frames.count;
    VECTOR_PUSH(folder->arena, &folder->starts, start);
    if (line->kind == PERF_EXPANDED_FRAME) {
        const struct answer nothing = batch_answer(printer->batch, &(struct request){0});
        add_levels(&into_frames, &site->frame, &nothing, level_first(&nothing));
    } else if (site->folded.size) {
        buffer_add(&folder->frames, site->folded);
    } else {
        const struct answer answer = perf_site_answer(printer->batch, site);
        add_levels(&into_frames, &site->frame, &answer, level_first(&answer));
        const size_t size = folder->frames.count - start;
        site->folded = (struct text){
            arena_copy(folder->script.batch_arena, folder->frames.items + start, size), size};
    }
}

static void count_stack(struct folder *folder, struct text text)
{
    uint64_t key = text_hash(text);
    struct stack *stack = NULL;
    while ((stack = table_find(&folder->by_hash, key)) && !text_equals(stack->text, text))
        key++;
    if (!stack) {
        stack = ARENA_NEW(folder->arena, struct stack,
                          .text = {arena_string(folder->arena, text.data, text.size), text.size});
        VECTOR_PUSH(folder->arena, &folder->stacks, stack);
        table_add(&folder->by_hash, key, stack, folder->arena);
    }
    stack->weight += folder->weight;
}

static void close_sample(struct folder *folder)
{
    if (folder->is_open && folder->is_counted) {
        for (size_t i = folder->starts.count, end = folder->frames.count; i-- > 0;
             end = folder->starts.items[i])
            buffer_add(&folder->stack, text_between(folder->frames.items + folder->starts.items[i],
                                                    folder->frames.items + end));
        struct text text = buffer_text(&folder->stack);
        text_take(&text, TEXT(";"));
        if (text.size && (folder->starts.count || folder->is_recognised))
            count_stack(folder, text);
    }
    folder->is_open = false;
    folder->stack.count = folder->frames.count = folder->starts.count = 0;
}

static void open_sample(struct folder *folder, struct text line)
{
    close_sample(folder);
    text_take(&line, TEXT("\xef\xbb\xbf"));
    const struct perf_header header = perf_parse_header(line);
    if (header.event.size && !folder->event.size && header.pid != PERF_NO_PID)
        folder->event = text_of(arena_string(folder->arena, header.event.data, header.event.size));
    folder->is_open = true;
    folder->is_recognised = header.pid != PERF_NO_PID;
    folder->is_counted =
        !header.event.size || !folder->event.size || text_equals(header.event, folder->event);
    if (!folder->is_counted && folder->is_recognised && !folder->has_said_events) {
        report_warning("only the samples of the first event, %.*s, are folded",
                       (int)folder->event.size - 1, folder->event.data);
        folder->has_said_events = true;
    }
    folder->weight = header.period;
    perf_folded_escape(&folder->stack, header.comm);
    for (size_t i = 0; i < folder->stack.count; i++)
        if (folder->stack.items[i] == ' ')
            folder->stack.items[i] = '_';
}

static void print(struct filter *filter, const struct printer *printer, size_t first, size_t end)
{
    struct folder *folder = (struct folder *)filter;
    for (const struct perf_line *line = folder->script.lines.items + first;
         line < folder->script.lines.items + end; line++) {
        if (line->kind == PERF_BLANK)
            close_sample(folder);
        else if (line->kind == PERF_HEADER || line->kind == PERF_SAMPLE)
            open_sample(folder, (struct text){line->raw.data, line->text_size});
        if (line->site && line->kind != PERF_SAMPLE_INLINE) {
            if (!folder->is_open)
                open_sample(folder, TEXT(""));
            add_frame(folder, printer, line);
        }
    }
}

static int compare_stacks(const void *a, const void *b)
{
    return strcmp((*(struct stack *const *)a)->text.data, (*(struct stack *const *)b)->text.data);
}

static void finish(struct filter *filter, const struct printer *printer)
{
    struct folder *folder = (struct folder *)filter;
    close_sample(folder);
    if (folder->stacks.count)
        qsort(folder->stacks.items, folder->stacks.count, sizeof(struct stack *), compare_stacks);
    for (size_t i = 0; i < folder->stacks.count; i++) {
        buffer_add(printer->out, folder->stacks.items[i]->text);
        buffer_add_char(printer->out, ' ');
        buffer_add_decimal(printer->out, folder->stacks.items[i]->weight);
        buffer_add_char(printer->out, '\n');
    }
}

struct filter *perf_folded_create(struct catalog *catalog)
{
    struct arena *arena = &catalog->context->worker->lasting;
    struct folder *folder = ARENA_NEW(arena, struct folder, .arena = arena, .stack.arena = arena,
                                      .frames.arena = arena);
    perf_script_init(&folder->script, catalog);
    folder->script.filter.print = print;
    folder->script.filter.finish = finish;
    folder->script.filter.is_serial = true;
    return &folder->script.filter;
}
