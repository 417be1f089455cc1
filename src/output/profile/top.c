/* --format=top: functions, or with --source-lines lines, by the weight that is in them and under
 * them. */
#include "output/report.h"

#include <stdio.h>
#include <sys/param.h>

enum { SHARE_WIDTH = 7, GAP = 2, MAX_PLACE_WIDTH = 48 };

struct row {
    uint64_t self, total;
    uint32_t frame;    /* That stands for it: the one with the most weight of its own. */
    size_t last_stack; /* Plus one. A recursion counts once. */
    struct text place, name;
};

struct rows {
    struct row *all;
    size_t count;
};

/* The number of each frame's row. */
static uint32_t *assign_rows(const struct profile *profile, struct rows *rows, struct arena *arena)
{
    struct interner keys = {};
    uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, profile->frames.keys.count);
    rows->all = ARENA_ZEROS(arena, struct row, profile->frames.keys.count);
    for (uint32_t i = 0; i < profile->frames.keys.count; i++) {
        const struct profile_frame *frame = profile_frame(profile, i);
        numbers[i] =
            INTERN_RECORD(&keys, arena, struct profile_frame, frame->file ? 0 : frame->function,
                          frame->file, .line = frame->line);
        rows->all[numbers[i]].frame = i;
    }
    rows->count = keys.keys.count;
    return numbers;
}

static struct rows sum_rows(const struct profile *profile, struct arena *arena)
{
    struct rows rows;
    const uint32_t *numbers = assign_rows(profile, &rows, arena);
    uint64_t *own_weights = ARENA_ZEROS(arena, uint64_t, profile->frames.keys.count);
    for (struct stack_walk walk = {profile, .arena = arena}; profile_next_stack(&walk);) {
        const uint64_t weight = walk.weight;
        if (walk.frames.count == 0)
            VECTOR_PUSH(arena, &walk.frames, 0);
        for (size_t i = 0; i < walk.frames.count; i++) {
            struct row *row = &rows.all[numbers[walk.frames.items[i]]];
            row->total += row->last_stack == walk.next ? 0 : weight;
            row->last_stack = walk.next;
        }
        const uint32_t leaf = walk.frames.items[walk.frames.count - 1];
        struct row *row = &rows.all[numbers[leaf]];
        row->self += weight;
        own_weights[leaf] += weight;
        row->frame = own_weights[leaf] > own_weights[row->frame] ? leaf : row->frame;
    }
    return rows;
}

/* Leaves out the rows that have no weight, and gives the others their texts. */
static void describe_rows(const struct printer *printer, const struct profile *profile,
                          struct rows *rows, struct arena *arena)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        struct row row = rows->all[i];
        if (row.total == 0)
            continue;
        const struct profile_function *function = profile_function_of(profile, row.frame);
        row.name = function->name ? profile_string(profile, function->name) : TEXT("[no frames]");
        row.place = function->module ? profile_string(profile, function->module) : TEXT("-");
        if (profile_frame(profile, row.frame)->file) {
            print_profile_line(printer, profile, row.frame);
            row.place = arena_text(arena, buffer_text(printer->out));
            printer->out->count = 0;
        }
        rows->all[kept++] = row;
    }
    rows->count = kept;
}

static int compare(const void *a, const void *b)
{
    const struct row *one = a, *other = b;
    if (one->self != other->self)
        return one->self < other->self ? 1 : -1;
    if (one->total != other->total)
        return one->total < other->total ? 1 : -1;
    return strcmp(one->name.data, other->name.data)
               ?: strverscmp(one->place.data, other->place.data);
}

struct widths {
    int weight;
    size_t place;
};

static void print_names(struct buffer *out, struct widths widths, struct text place,
                        struct text name)
{
    buffer_add(out, place);
    buffer_add_blanks(out, GAP + widths.place - MIN(place.size, widths.place));
    buffer_add(out, name);
    buffer_add_char(out, '\n');
}

static void print_weight(struct buffer *out, struct widths widths, uint64_t weight, uint64_t whole)
{
    buffer_add_format(out, "%*.2f%% %*ju%*s", SHARE_WIDTH - 1,
                      100.0 * (double)weight / (double)whole, widths.weight, (uintmax_t)weight, GAP,
                      "");
}

static void print_profile(struct printer *printer, const struct profile *profile)
{
    if (profile->total.count == 0)
        return;
    struct buffer *out = printer->out;
    struct arena *scratch = &printer->worker->scratch;
    ARENA_SCOPE(scratch);
    struct rows rows = sum_rows(profile, scratch);
    describe_rows(printer, profile, &rows, scratch);
    qsort(rows.all, rows.count, sizeof *rows.all, compare);

    const struct text heading = printer->style->source_lines ? TEXT("line") : TEXT("module");
    const int digits = snprintf(nullptr, 0, "%ju", (uintmax_t)profile->total.weight);
    struct widths widths = {MAX(digits, (int)strlen("weight")), heading.size};
    for (size_t i = 0; i < rows.count; i++)
        widths.place = MIN(MAX(widths.place, rows.all[i].place.size), MAX_PLACE_WIDTH);
    print_profile_title(printer, profile);
    buffer_add_format(out, ", weighing %ju\n\n", (uintmax_t)profile->total.weight);
    buffer_add_format(out, "%*s %*s%*s", SHARE_WIDTH, "self", widths.weight, "weight", GAP, "");
    buffer_add_format(out, "%*s %*s%*s", SHARE_WIDTH, "total", widths.weight, "weight", GAP, "");
    print_names(out, widths, heading, TEXT("function"));

    for (const struct row *row = rows.all; row < rows.all + rows.count; row++) {
        print_weight(out, widths, row->self, profile->total.weight);
        print_weight(out, widths, row->total, profile->total.weight);
        print_names(out, widths, row->place, row->name);
        const struct text *excerpt =
            row->self ? table_find(&profile->excerpts, row->frame) : nullptr;
        if (excerpt)
            buffer_add(out, *excerpt);
        printer_spill(printer);
    }
}

const struct report top_report = {needs_all_names, buffer_add_printable,
                                  .print_profile = print_profile};
