#include "input/log/held_trace.h"

static void move(struct text *text, struct arena *arena)
{
    *text = text->size ? arena_text(arena, *text) : TEXT("");
}

void held_trace_add_frame(struct held_trace *trace, struct raw_frame frame,
                          struct frame_label label)
{
    struct text *const texts[] = {
        &label.address,     &label.function,        &frame.name,
        &frame.module.name, &frame.module.build_id, &frame.module.release};
    for (size_t i = 0; i < countof(texts); i++)
        move(texts[i], &trace->copies);
    VECTOR_PUSH(&trace->arena, &trace->frames, frame);
    VECTOR_PUSH(&trace->arena, &trace->labels, label);
}

void held_trace_keep(struct held_trace *trace)
{
    for (; trace->copied_lines < trace->lines.count; trace->copied_lines++)
        move(&trace->lines.items[trace->copied_lines].raw, &trace->copies);
}

static void add_frames(struct held_trace *trace, const struct placement *placements, size_t first,
                       size_t end, struct batch *batch)
{
    for (size_t i = first; i < end; i++) {
        const struct placement *placement = &placements[i];
        const struct raw_frame *frame = &trace->frames.items[i];
        if (placement->outcome == NOT_A_FRAME)
            continue;
        if (placement->ref && placement->ref->miss == MISS_BUILD_ID_MISMATCH)
            trace->refused = text_hash(frame->module.name);
        else if (trace->refused && held_trace_has_refused(trace, frame))
            trace->refused = 0;
        struct site *site =
            ARENA_NEW(&batch->arena, struct site, .address = trace->labels.items[i].address,
                      .symbol = trace->labels.items[i].function, .module = frame->module.name,
                      .kind = claim_is_in_kernel(&frame->module) ? CODE_KERNEL : CODE_NATIVE,
                      .names_inlined = true);
        move(&site->address, &batch->arena);
        move(&site->symbol, &batch->arena);
        move(&site->module, &batch->arena);
        batch_add_site(batch, site, placement);
        batch_add_frame(batch, site,
                        frame->kind == NUMBER_NONE  ? FRAME_EXPANDED
                        : frame->is_doubtful        ? FRAME_DOUBTFUL
                        : placement->is_interrupted ? FRAME_INTERRUPTED
                                                    : FRAME_PLAIN);
    }
}

void held_trace_release(struct held_trace *trace, struct trace_state state, struct placer *placer,
                        struct batch *batch)
{
    for (size_t i = 0; i < trace->copied_lines; i++)
        move(&trace->lines.items[i].raw, &batch->arena);
    const size_t count = trace->frames.count;
    ARENA_SCOPE(&batch->worker->scratch);
    struct placement *placements = ARENA_ARRAY(&batch->worker->scratch, struct placement, count);
    place_trace(placer, trace->frames.items, count, state, placements);

    bool has_frames = false;
    for (size_t i = 0; i < count; i++)
        has_frames |= placements[i].outcome != NOT_A_FRAME;
    if (has_frames) {
        batch_add_stack(batch, &trace->origin, trace->weight);
        trace->weight = 0;
    }
    size_t done = 0;
    for (size_t i = 0; i < trace->lines.count; i++) {
        const struct stack_line *line = &trace->lines.items[i];
        add_frames(trace, placements, done, line->end_frame, batch);
        batch_add_line(batch, line->raw, line->text_size);
        done = line->end_frame;
    }
    /* A trace may end in the middle of a line. */
    add_frames(trace, placements, done, count, batch);

    trace->lines.count = trace->frames.count = trace->labels.count = 0;
    trace->size = trace->copied_lines = 0;
    arena_clear(&trace->copies);
}
