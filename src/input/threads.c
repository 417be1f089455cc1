/* --backtrace: the threads of the core dump or the process. It reads no lines, and has
 * one batch. */
#include "base/buffer.h"
#include "input/reader.h"

struct thread_reader {
    struct reader reader;
    struct placer *placer;
};

/* The threads that have one stack. */
struct thread_group {
    struct text frames;
    VECTOR(const struct thread_stack *) threads;
};

static struct site *add_site(struct placer *placer, struct thread_frame frame, struct batch *batch)
{
    const struct placement placement =
        place(placer, &(struct raw_frame){frame.pc, NUMBER_ADDRESS,
                                          .is_return = frame.is_exact ? RETURN_NO : RETURN_YES});
    struct buffer pc = {.arena = &batch->arena};
    BUFFER_ADD(&pc, "0x");
    buffer_add_hex(&pc, frame.pc, placer_address_width(placer));
    struct site *site = ARENA_NEW(
        &batch->arena, struct site, .address = buffer_text(&pc),
        .module = text_of(placement.ref && placement.ref->name ? placement.ref->name : ""));
    batch_add_site(batch, site, &placement);
    return site;
}

/* A trampoline is exact too, and comes just before. */
static bool is_interrupted(const struct thread_stack *thread, size_t index)
{
    const struct thread_frame *frames = thread->frames.items;
    return index > 1 && frames[index].is_exact && frames[index - 1].is_exact;
}

static void add_group(struct placer *placer, const struct thread_group *group, struct batch *batch)
{
    const size_t depth = group->threads.items[0]->frames.count;
    const struct site **sites = ARENA_ARRAY(&batch->arena, const struct site *, depth);
    for (size_t i = 0; i < group->threads.count; i++) {
        const struct thread_stack *thread = group->threads.items[i];
        const struct stack_origin origin = {
            STACK_THREAD,          "thread",       .thread = {true, thread->id},
            .repeats_last = i > 0, thread->signal, thread->problem};
        batch_add_stack(batch, &origin, 1);
        for (size_t j = 0; j < depth; j++) {
            sites[j] = i ? sites[j] : add_site(placer, thread->frames.items[j], batch);
            batch_add_frame(batch, sites[j],
                            is_interrupted(thread, j) ? FRAME_INTERRUPTED : FRAME_PLAIN);
        }
    }
}

/* The thread that had the signal comes first, and by itself. */
static void end(struct reader *reader, struct batch *batch)
{
    struct placer *placer = ((struct thread_reader *)reader)->placer;
    struct arena *arena = &batch->arena;
    const thread_vector threads = placer_unwind(placer, arena);
    VECTOR(struct thread_group *) all = {};
    struct table by_frames = {};
    for (size_t i = 0; i < threads.count; i++) {
        const struct thread_stack *thread = &threads.items[i];
        const struct text frames = {(const char *)thread->frames.items,
                                    thread->frames.count * sizeof(struct thread_frame)};
        struct thread_group *group = table_find_text(&by_frames, text_hash(frames), frames);
        if (!group) {
            group = ARENA_NEW(arena, struct thread_group, .frames = frames);
            VECTOR_PUSH(arena, &all, group);
            if (!thread->signal)
                table_add(&by_frames, text_hash(frames), group, arena);
        }
        VECTOR_PUSH(arena, &group->threads, thread);
    }
    for (size_t i = 0; i < all.count; i++)
        add_group(placer, all.items[i], batch);
}

struct reader *thread_reader_create(const struct reader_setup *setup)
{
    return &MEMORY_NEW(struct thread_reader, {.end = end}, setup->placer)->reader;
}
