/* --format=folded: one line for each distinct stack, "COMMAND;ROOT;...;LEAF WEIGHT". */
#include "output/report.h"

struct folded_stack {
    const char *text;
    uint64_t weight;
};

static void replace(struct buffer *out, size_t start, char from, char to)
{
    for (size_t i = start; i < out->count; i++)
        if (out->items[i] == from)
            out->items[i] = to;
}

/* A semicolon parts the frames. */
static void escape(struct buffer *out, struct text text)
{
    const size_t start = out->count;
    buffer_add_printable(out, text);
    replace(out, start, ';', ':');
}

static void fold(const struct printer *printer, const struct stack_walk *walk)
{
    struct buffer *out = printer->out;
    out->count = 0;
    print_profile_frame(printer, walk->profile, walk->command);
    replace(out, 0, ' ', '_');
    for (size_t i = 0; i < walk->frames.count; i++) {
        if (out->count)
            buffer_add_char(out, ';');
        print_profile_frame(printer, walk->profile, walk->frames.items[i]);
    }
}

static int compare(const void *a, const void *b)
{
    return strcmp(((const struct folded_stack *)a)->text, ((const struct folded_stack *)b)->text);
}

static void print_profile(struct printer *printer, const struct profile *profile)
{
    struct buffer *out = printer->out;
    struct arena *scratch = &printer->worker->scratch;
    ARENA_SCOPE(scratch);
    struct folded_stack *folded = ARENA_ARRAY(scratch, struct folded_stack, profile->sums.count);
    size_t count = 0;
    for (struct stack_walk walk = {profile, .arena = scratch}; profile_next_stack(&walk);) {
        fold(printer, &walk);
        folded[count++] =
            (struct folded_stack){arena_text(scratch, buffer_text(out)).data, walk.weight};
    }
    out->count = 0;

    /* Stacks that differ only in what is not shown are one. */
    qsort(folded, count, sizeof *folded, compare);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && compare(&folded[i], &folded[i + 1]) == 0) {
            folded[i + 1].weight += folded[i].weight;
            continue;
        }
        buffer_add(out, text_of(folded[i].text));
        buffer_add_char(out, ' ');
        buffer_add_decimal(out, folded[i].weight);
        buffer_add_char(out, '\n');
        printer_spill(printer);
    }
}

const struct report folded_report = {needs_all_names, escape, .print_profile = print_profile};
