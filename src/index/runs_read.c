#include "index/runs_read.h"

#include "index/records.h"

#include <sys/param.h>

enum { MAX_DEPTH = 8192 };

/* A place as it is stored, which is in terms of the function that it is in. */
struct stored_place {
    uint32_t file, line, column, discriminator;
    bool has_line;
};

/* Number 0 stands for no frame. */
struct stored_frame {
    uint32_t caller, function, depth;
    uint8_t traits;
    struct stored_place call;
    uint64_t low_pc;
    uint32_t file, line; /* Of the last place in it. */
};

/* What has been read of a block. */
struct decoding {
    struct reading *reading;
    uint64_t *functions, *files;
    size_t function_count, file_count, functions_used;
    struct stored_frame *frames;
    size_t frame_count, frames_used;
    const struct frame **made;
};

struct stored_run {
    uint32_t frame;
    struct stored_place place;
    uint8_t changes, isa;
    uint64_t symbol; /* Its number plus one, or zero. */
};

#define GET(field) bit_reader_get(bits, &decoders[field])
#define GET_MORE(field) bit_reader_get_filled(bits, &decoders[field])

/* It takes up to four numbers. */
HOT_INLINE struct stored_place get_place(struct bit_reader *bits, const struct decoder *decoders,
                                         struct stored_frame *in, uint64_t changes,
                                         enum field line_field, enum field column_field)
{
    if (changes & NEW_FILE)
        in->file = (uint32_t)GET_MORE(FIELD_FILE);
    const uint64_t line = GET_MORE(line_field);
    in->line += line ? (uint32_t)unzigzag(line - 1) : 0;
    const uint32_t column = (uint32_t)GET_MORE(column_field);
    return (struct stored_place){
        in->file, in->line, column,
        changes & HAS_DISCRIMINATOR ? (uint32_t)GET_MORE(FIELD_DISCRIMINATOR) : 0, line != 0};
}

/* Reads a frame that CALLER has at ADDRESS. Returns its number, or zero on damage. */
HOT_INLINE uint32_t get_frame(struct bit_reader *bits, const struct decoder *decoders,
                              struct decoding *decoding, uint32_t caller, uint64_t address)
{
    const uint64_t back = GET(FIELD_FUNCTION), traits = GET_MORE(FIELD_FRAME_TRAITS);
    decoding->functions_used += back == 0;
    const uint64_t function = decoding->functions_used - (back ?: 1);
    const uint32_t depth = decoding->frames[caller].depth + 1;
    if (function >= decoding->function_count || decoding->frames_used == decoding->frame_count ||
        depth > MAX_DEPTH)
        return 0;
    struct stored_frame *frame = &decoding->frames[decoding->frames_used];
    *frame = (struct stored_frame){caller, (uint32_t)function, depth, .traits = (uint8_t)traits};
    if (traits & HAS_LOW_PC)
        frame->low_pc = address - unzigzag(GET_MORE(FIELD_LOW_PC));
    frame->call = get_place(bits, decoders, &decoding->frames[caller], traits, FIELD_CALL_LINE,
                            FIELD_CALL_COLUMN);
    return (uint32_t)decoding->frames_used++;
}

static struct place make_place(const struct decoding *decoding, uint32_t frame,
                               struct stored_place stored)
{
    struct reading *reading = decoding->reading;
    const struct function *function =
        !frame ? nullptr
        : decoding->made[frame]
            ? decoding->made[frame]->function
            : record_function(reading, decoding->functions[decoding->frames[frame].function]);
    const struct place base = function ? function->declaration : (struct place){};
    struct place place = {stored.file == FILE_OF_FUNCTION ? base.file : nullptr,
                          stored.has_line ? base.line + stored.line : 0, stored.column};
    if (stored.file >= FILE_LISTED)
        place.file = record_file(reading, stored.file - FILE_LISTED < decoding->file_count
                                              ? decoding->files[stored.file - FILE_LISTED]
                                              : UINT64_MAX);
    return place;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep.
static const struct frame *make_frame(const struct decoding *decoding, uint32_t number)
{
    if (number == 0 || decoding->made[number])
        return decoding->made[number];
    struct reading *reading = decoding->reading;
    const struct stored_frame *stored = &decoding->frames[number];
    const struct frame *caller = make_frame(decoding, stored->caller);
    const struct function *function =
        record_function(reading, decoding->functions[stored->function]);
    const struct place call = make_place(decoding, stored->caller, stored->call);
    if (!function || reading->has_failed)
        return nullptr;
    return decoding->made[number] =
               ARENA_NEW(reading->arena, struct frame, caller, function->name, call,
                         stored->call.discriminator, stored->traits & IS_NESTED,
                         stored->traits & HAS_LOW_PC, function, stored->low_pc);
}

static void answer(const struct decoding *decoding, const struct stored_run *run,
                   const struct source_query *query, size_t first, size_t end)
{
    struct reading *reading = decoding->reading;
    reading->has_failed = false;
    const struct frame *frame =
        query->detail == DETAIL_LINES ? nullptr : make_frame(decoding, run->frame);
    const struct location location = {frame,
                                      make_place(decoding, run->frame, run->place),
                                      run->place.discriminator,
                                      run->isa,
                                      run->changes & ROW_FLAGS,
                                      false};
    struct symbol *symbol =
        query->symbols && run->symbol ? record_symbol(reading, run->symbol - 1) : nullptr;
    for (size_t i = first; i < end; i++) {
        query->locations[i] = reading->has_failed ? (struct location){.damaged = true} : location;
        if (query->symbols)
            query->symbols[i] = reading->has_failed ? nullptr : symbol;
    }
}

/* Reads the counts and the two lists. Returns how many runs follow, or zero on damage. */
static size_t get_head(struct bit_reader *bits, const struct decoder *decoders,
                       struct decoding *decoding)
{
    const uint64_t most = 8 * cursor_left(&bits->cursor);
    const uint64_t run_count = GET(FIELD_COUNT_OF);
    decoding->frame_count = GET(FIELD_COUNT_OF);
    decoding->function_count = GET(FIELD_COUNT_OF);
    decoding->file_count = GET(FIELD_COUNT_OF);
    if (run_count > MAX_RUNS_PER_BLOCK || decoding->frame_count - 1 > most ||
        decoding->function_count > most || decoding->file_count > most)
        return 0;

    struct arena *scratch = &decoding->reading->worker->scratch;
    decoding->frames = ARENA_ARRAY(scratch, struct stored_frame, decoding->frame_count);
    decoding->frames[decoding->frames_used++] = (struct stored_frame){};
    decoding->functions = ARENA_ARRAY(scratch, uint64_t, decoding->function_count);
    decoding->files = ARENA_ARRAY(scratch, uint64_t, decoding->file_count);
    for (uint64_t i = 0, last = 0; i < decoding->function_count; i++) {
        const uint64_t number = GET(FIELD_FUNCTION_ID);
        decoding->functions[i] = number & 1 ? last += unzigzag(number >> 1) : number >> 1;
    }
    for (size_t i = 0; i < decoding->file_count; i++)
        decoding->files[i] = GET(FIELD_FILE_ID);
    return run_count;
}

/* Returns how far it got. */
HOT_INLINE size_t play(struct bit_reader *bits, struct decoding *decoding,
                       const struct block *block, size_t run_count,
                       const struct source_query *query, size_t next, size_t end)
{
    const struct decoder *decoders = decoding->reading->tables->container->decoders;
    struct stored_run run = {};
    enum motion motion = STAYS;
    uint64_t address = block->key, last_symbol = 0;
    for (uint32_t previous = 0; run_count-- > 0 && next < end;) {
        const uint64_t move = GET(field_by(FIELD_MOVE, motion)), base = move >> 1;
        motion = (move > 0) + (move & 1);
        /* Without a branch, which would be a coin toss. */
        const uint32_t bases[] = {run.frame, decoding->frames[run.frame].caller, previous, 0,
                                  (uint32_t)(decoding->frames_used - 1 - (base - BASE_NEWEST))};
        previous = move ? run.frame : previous;
        run.frame = bases[MIN(base, BASE_NEWEST)];
        if (run.frame >= decoding->frames_used)
            break;
        for (uint64_t depth = motion == ENTERS ? GET_MORE(FIELD_DEPTH) : 0; depth > 0; depth--)
            if (!(run.frame = get_frame(bits, decoders, decoding, run.frame, address)))
                return next;

        run.changes = (uint8_t)GET(field_by(FIELD_CHANGES, motion));
        run.place = get_place(bits, decoders, &decoding->frames[run.frame], run.changes,
                              field_by(FIELD_LINE, motion), field_by(FIELD_COLUMN, motion));
        run.isa = run.changes & HAS_ISA ? (uint8_t)GET_MORE(FIELD_DISCRIMINATOR) : 0;
        if (run.changes & NEW_SYMBOL) {
            const uint64_t number = GET(FIELD_SYMBOL);
            run.symbol = number ? last_symbol += unzigzag(number - 1) : 0;
        }
        address += run_count ? GET_MORE(FIELD_STEP + (run.changes & ROW_IS_STMT)) : 0;
        if (query->addresses[next] >= address && run_count)
            continue;
        if (bit_reader_failed(bits))
            break;
        const size_t first = next;
        while (next < end && (query->addresses[next] < address || !run_count))
            next++;
        const struct stored_run copy = run; /* So that the original can stay in registers. */
        answer(decoding, &copy, query, first, next);
    }
    return next;
}

void runs_locate(struct reading *reading, const struct block *block,
                 const struct source_query *query, size_t first, size_t end,
                 struct block_frames *kept)
{
    struct arena *scratch = &reading->worker->scratch;
    ARENA_SCOPE(scratch);
    struct decoding decoding = {.reading = reading};
    struct bit_reader head = {.cursor = block->bytes};
    const size_t run_count =
        block->bytes.failed ? 0 : get_head(&head, reading->tables->container->decoders, &decoding);
    if (run_count) {
        decoding.made = kept && kept->count == decoding.frame_count
                            ? kept->made
                            : ARENA_ZEROS(kept ? reading->arena : scratch, const struct frame *,
                                          decoding.frame_count);
        if (kept)
            *kept = (struct block_frames){decoding.made, decoding.frame_count};
        struct bit_reader bits = head;
        first = play(&bits, &decoding, block, run_count, query, first, end);
    }
    for (; first < end; first++) {
        query->locations[first] = (struct location){
            .damaged = !tables_damaged(reading->tables, PART_RUNS, block->offset)};
        if (query->symbols)
            query->symbols[first] = nullptr;
    }
}
