#include "input/log/held_trace.h"

static void follow(struct text *text, struct text from, struct text to)
{
    if (text->size && (uintptr_t)text->data - (uintptr_t)from.data < from.size)
        text->data = to.data + (text->data - from.data);
}

/* Moves the lines from FIRST up to END, and all that points into them. */
static void move_lines(struct held_trace *trace, size_t first, size_t end, struct arena *arena)
{
    for (size_t i = first; i < end; i++) {
        struct stack_line *line = &trace->lines.items[i];
        const struct text from = line->raw;
        line->raw = arena_text(arena, from);
        for (size_t j = i ? line[-1].end_frame : 0; j < line->end_frame; j++) {
            struct raw_frame *frame = &trace->frames.items[j];
            struct text *const texts[] = {&trace->labels.items[j], &frame->name,
                                          &frame->module.name, &frame->module.build_id};
            for (size_t k = 0; k < countof(texts); k++)
                follow(texts[k], from, line->raw);
        }
    }
}

void held_trace_keep(struct held_trace *trace)
{
    move_lines(trace, trace->copied_lines, trace->lines.count, &trace->copies);
    trace->copied_lines = trace->lines.count;
}

static void add_frames(const struct held_trace *trace, const struct placement *placements,
                       size_t first, size_t end, struct batch *batch)
{
    for (size_t i = first; i < end; i++) {
        if (placements[i].outcome == NOT_A_FRAME)
            continue;
        struct site *site =
            ARENA_NEW(&batch->arena, struct site, .address = trace->labels.items[i]);
        batch_add_site(batch, site, &placements[i]);
        batch_add_frame(batch, site, FRAME_PLAIN);
    }
}

void held_trace_release(struct held_trace *trace, bool is_over, struct placer *placer,
                        struct batch *batch)
{
    move_lines(trace, 0, trace->copied_lines, &batch->arena);
    ARENA_SCOPE(&batch->worker->scratch);
    struct placement *placements =
        ARENA_ARRAY(&batch->worker->scratch, struct placement, trace->frames.count);
    place_trace(placer, trace->frames.items, trace->frames.count, is_over, placements);

    if (!trace->has_begun && trace->frames.count)
        batch_add_stack(batch, (struct stack){.weight = 1});
    size_t done = 0;
    for (size_t i = 0; i < trace->lines.count; i++) {
        const struct stack_line *line = &trace->lines.items[i];
        add_frames(trace, placements, done, line->end_frame, batch);
        batch_add_line(batch, line->raw, line->text_size);
        done = line->end_frame;
    }
    /* A trace may end in the middle of a line. */
    add_frames(trace, placements, done, trace->frames.count, batch);

    trace->has_begun = !is_over;
    trace->lines.count = trace->frames.count = trace->labels.count = 0;
    trace->size = trace->copied_lines = 0;
    arena_clear(&trace->copies);
}
