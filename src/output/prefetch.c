#include "output/prefetch.h"

#include "base/cursor.h"

#include <sys/param.h>

/* These must be inlined: GCC drops a call of a function that only prefetches. */
HOT_INLINE void fetch(const void *object, size_t size)
{
    __builtin_prefetch(object);
    __builtin_prefetch((const void *)((uintptr_t)object + size - 1));
}

HOT_INLINE void fetch_name(const struct name *name)
{
    if (name)
        fetch(name->memo ?: (const void *)name->text, CACHE_LINE / 2);
}

HOT_INLINE void fetch_file(const struct source_file *file)
{
    if (file)
        fetch(file->memo ?: (const void *)file->name, CACHE_LINE);
}

/* Goes outwards from COUNT frames, which are on their way, a level at a time. */
HOT_INLINE void fetch_stacks(const struct frame **frames, size_t count)
{
    while (count > 0) {
        for (size_t i = 0; i < count; i++) {
            fetch(frames[i]->name, sizeof(struct name));
            fetch(frames[i]->call.file, offsetof(struct source_file, directory));
            fetch(frames[i]->caller, offsetof(struct frame, function));
        }
        size_t callers = 0;
        for (size_t i = 0; i < count; i++) {
            fetch_name(frames[i]->name);
            fetch_file(frames[i]->call.file);
            frames[callers] = frames[i]->caller;
            callers += frames[callers] != nullptr;
        }
        count = callers;
    }
}

void prefetch_group(const struct batch *batch, size_t first)
{
    const struct request *requests = batch->requests.items + first;
    const size_t count = MIN(batch->requests.count - first, PREFETCH_GROUP);
    for (size_t i = 0; i < count; i++) {
        fetch(&batch->locations[requests[i].slot], sizeof(struct location));
        __builtin_prefetch(&batch->symbols[requests[i].slot]);
    }

    const struct frame *frames[PREFETCH_GROUP];
    size_t frame_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct answer answer = request_answer(batch, &requests[i]);
        fetch(answer.location->frame, offsetof(struct frame, function));
        fetch(answer.location->place.file, offsetof(struct source_file, directory));
        fetch(answer.symbol, offsetof(struct symbol, file));
        frames[frame_count] = answer.location->frame;
        frame_count += frames[frame_count] != nullptr;
    }
    fetch_stacks(frames, frame_count);

    for (size_t i = 0; i < count; i++) {
        const struct answer answer = request_answer(batch, &requests[i]);
        fetch_file(answer.location->place.file);
        fetch_name(answer_symbol_name(&answer));
    }
}
