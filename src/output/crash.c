#include "output/crash.h"

#include "output/counted.h"
#include "output/gist.h"

#include <endian.h>
#include <sys/param.h>

/* Deeper than so many distinct functions, a stack makes no difference. */
enum { MAX_NAMES = 64 };

/* One level of a frame. */
struct step {
    const struct site *site;
    uint64_t gist;
    bool is_in_c_library;
    bool is_given; /* The input has its line already. */
};

typedef VECTOR(struct step) step_vector;

static uint64_t level_gist(const struct printer *printer, const struct site *site,
                           const struct answer *answer, const struct level *level)
{
    struct arena *scratch = &printer->worker->scratch;
    struct name *name = sure_level_name(printer, answer, level);
    if (!name)
        return site->gist ?: (((struct site *)site)->gist = gist_of(site->symbol, scratch));
    struct spelling *spelling = (struct spelling *)(name->memo ?: spell_name(printer, name));
    return spelling->gist
               ?: (spelling->gist =
                       gist_of((struct text){spelling->data, spelling->size}, scratch));
}

/* The frames before the first that was interrupted are a handler's. */
static const struct stack_frame *past_handler(struct frame_span span)
{
    for (const struct stack_frame *frame = span.first; frame < span.end; frame++)
        if (frame->role == FRAME_INTERRUPTED)
            return frame;
    return span.first;
}

/* Returns false if it has come to the last that counts. */
static bool add_steps(step_vector *steps, struct printer *printer, struct stack_frame frame)
{
    const struct site *site = frame.site;
    const struct request *request = site_request(printer->batch, site);
    const struct answer answer = printer_answer(printer, request);
    struct step step = {site, .is_in_c_library = site_is_in_c_library(printer->batch, site),
                        frame.role == FRAME_EXPANDED};
    struct level level = level_first(&answer);
    do {
        step.gist = level_gist(printer, site, &answer, &level);
        if (steps->count &&
            step.gist &
                (step.is_in_c_library ? GIST_STARTS_UP | GIST_STARTS_UP_IN_LIBC : GIST_STARTS_UP))
            return false;
        VECTOR_PUSH(&printer->worker->scratch, steps, step);
    } while (!(step.gist & GIST_IS_MAIN) && level_next(&level));
    return !(step.gist & GIST_IS_MAIN);
}

/* A frame without a name goes by its module. If none has one, they go by where they are in their
 * pages, which holds for one build. What the C library calls its own functions is not always known,
 * so those make no difference. */
static uint64_t sign(const struct batch *batch, const struct step *first, const struct step *end)
{
    bool has_names = false;
    for (const struct step *step = first; step < end; step++)
        has_names |= step->gist && !step->is_in_c_library;
    uint64_t parts[MAX_NAMES];
    bool recurs[MAX_NAMES] = {};
    size_t count = 0;
    while (has_names && !end[-1].gist)
        end--;
    for (const struct step *step = first; step < end && count < MAX_NAMES; step++) {
        const struct text module = step->site->module;
        if (has_names && (step->is_in_c_library || (!step->gist && module.size == 0)))
            continue;
        const uint64_t place =
            has_names ? 0 : site_request(batch, step->site)->address % SMALLEST_PAGE;
        parts[count] =
            htole64(step->gist & ~(uint64_t)GIST_FLAGS ?: text_hash(text_basename(module)) + place);
        size_t same = 0;
        while (parts[same] != parts[count])
            same++;
        recurs[same] |= same < count;
        count += same == count;
    }
    /* Neither the depth of a recursion makes a difference, nor where in its cycle it ended. */
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i + 1; recurs[i] && j < count; j++) {
            const uint64_t least = recurs[j] ? MIN(parts[i], parts[j]) : parts[i];
            parts[j] ^= parts[i] ^ least;
            parts[i] = least;
        }
    }
    return text_hash((struct text){(const char *)parts, count * sizeof *parts});
}

/* Of a trace that has been placed, a bare address in no known module is no failure: nothing says
 * what file it would take. */
static const struct site *first_unresolved(const struct batch *batch, const struct step *first,
                                           const struct step *end, bool is_placed)
{
    for (const struct step *step = first; step < end; step++) {
        const struct request *request = site_request(batch, step->site);
        if (request_miss(batch, request) != MISS_NONE && (request->ref || !is_placed) &&
            !step->is_given)
            return step->site;
    }
    return nullptr;
}

struct crash crash_of(const struct printer *printer, size_t index)
{
    const struct batch *batch = printer->batch;
    const struct frame_span span = stack_frames(batch, index);
    bool is_placed = false;
    for (const struct stack_frame *frame = span.first; frame < span.end; frame++)
        is_placed |= site_request(batch, frame->site)->ref != nullptr;

    struct printer own = *printer;
    ARENA_SCOPE(&own.worker->scratch);
    step_vector steps = {};
    for (const struct stack_frame *frame = past_handler(span); frame < span.end; frame++)
        if (frame->role != FRAME_DOUBTFUL && !frame_is_redundant(batch, span, frame) &&
            !frame_is_given_again(batch, span, frame) && !add_steps(&steps, &own, *frame))
            break;
    if (steps.count == 0)
        return (struct crash){};

    const struct step *first = steps.items, *end = steps.items + steps.count;
    while (end - 1 > first && end[-1].is_in_c_library)
        end--;
    for (const struct step *step = first; step + 1 < end; step++)
        first = step->gist & GIST_GIVES_UP ? step + 1 : first;
    return (struct crash){sign(batch, first, end), first_unresolved(batch, first, end, is_placed)};
}
