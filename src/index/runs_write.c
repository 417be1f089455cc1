#include "index/runs_write.h"

/* A look-up reads half a block. One ends with a function if it can, since the next would have to
 * describe that again. */
enum { FEW_RUNS = 96, MANY_RUNS = 224 };

/* Number 0 stands for no frame. */
struct known_frame {
    uint32_t number;
    const struct known_frame *caller;
    const struct entry *declaring_file;
    uint32_t first_line;
    uint32_t file, line; /* Of the last place in it, as they are stored. */
    const struct source_file *last_file;
};

struct encoding {
    struct glossary *glossary;
    struct arena *scratch;
    struct run_block block;
    struct buffer out;
    struct table frames;   /* By the address of the original. */
    struct table listings; /* By that of an entry, its place in its list. */
    struct known_frame none, *current, *previous;
};

/* Where ENTRY is in a list of COUNT, or is to go. */
static size_t listing_of(struct encoding *encoding, const struct entry *entry, size_t count)
{
    return *(size_t *)(table_find(&encoding->listings, (uintptr_t)entry)
                           ?: table_add(&encoding->listings, (uintptr_t)entry,
                                        ARENA_NEW(encoding->scratch, size_t, count),
                                        encoding->scratch));
}

/* Turns the frame that a PLACE is IN to its file. Returns what that place has besides a line. */
static uint32_t changes_of(struct encoding *encoding, struct known_frame *in, struct place place,
                           uint32_t discriminator)
{
    const uint32_t before = in->file;
    if (!place.file || place.file != in->last_file) {
        struct entry *file = glossary_file(encoding->glossary, place.file);
        const bool is_listed = file && file != in->declaring_file;
        const size_t listing =
            is_listed ? listing_of(encoding, file, encoding->block.files.count) : 0;
        if (is_listed && listing == encoding->block.files.count)
            VECTOR_PUSH(encoding->scratch, &encoding->block.files, file);
        in->file = is_listed                    ? FILE_LISTED + (uint32_t)listing
                   : file == in->declaring_file ? FILE_OF_FUNCTION
                                                : FILE_UNKNOWN;
        in->last_file = place.file;
    }
    return (in->file != before ? NEW_FILE : 0U) | (discriminator ? HAS_DISCRIMINATOR : 0U);
}

static void put_place(struct buffer *out, struct known_frame *in, struct place place,
                      uint32_t discriminator, uint32_t changes, enum field line_field,
                      enum field column_field)
{
    if (changes & NEW_FILE)
        draft_put(out, FIELD_FILE, in->file);
    const int32_t step = (int32_t)(place.line - in->first_line - in->line);
    draft_put(out, line_field, place.line ? 1 + zigzag((uint64_t)step) : 0);
    in->line += place.line ? (uint32_t)step : 0;
    draft_put(out, column_field, place.column);
    if (discriminator)
        draft_put(out, FIELD_DISCRIMINATOR, discriminator);
}

static struct known_frame *find_frame(struct encoding *encoding, const struct frame *frame)
{
    return frame ? table_find(&encoding->frames, (uintptr_t)frame) : &encoding->none;
}

/* Describes FRAME, after those of its callers that are new too. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the engine lets calls nest.
static struct known_frame *put_frame(struct encoding *encoding, const struct frame *frame,
                                     uint64_t address)
{
    struct known_frame *caller =
        find_frame(encoding, frame->caller) ?: put_frame(encoding, frame->caller, address);
    struct run_block *block = &encoding->block;
    struct buffer *out = &encoding->out;
    struct entry *function = glossary_function(encoding->glossary, frame->function);
    const size_t back =
        block->functions.count - listing_of(encoding, function, block->functions.count);
    if (back == 0)
        VECTOR_PUSH(encoding->scratch, &block->functions, function);
    const uint32_t traits = changes_of(encoding, caller, frame->call, frame->call_discriminator) |
                            (frame->is_nested ? IS_NESTED : 0U) |
                            (frame->has_low_pc ? HAS_LOW_PC : 0U);
    draft_put(out, FIELD_FUNCTION, back);
    draft_put(out, FIELD_FRAME_TRAITS, traits);
    if (frame->has_low_pc)
        draft_put(out, FIELD_LOW_PC, zigzag(address - frame->low_pc));
    put_place(out, caller, frame->call, frame->call_discriminator, traits, FIELD_CALL_LINE,
              FIELD_CALL_COLUMN);
    return table_add(
        &encoding->frames, (uintptr_t)frame,
        ARENA_NEW(encoding->scratch, struct known_frame, (uint32_t)block->frame_count++, caller,
                  entry_declaring_file(function), .first_line = frame->function->declaration.line),
        encoding->scratch);
}

static uint64_t base_of(const struct encoding *encoding, const struct known_frame *from)
{
    return from == encoding->current           ? BASE_CURRENT
           : from == &encoding->none           ? BASE_NONE
           : from == encoding->current->caller ? BASE_CALLER
           : from == encoding->previous
               ? BASE_PREVIOUS
               : BASE_NEWEST + encoding->block.frame_count - 1 - from->number;
}

/* From the frame of the run before, which came about by LAST, to that of RUN. */
static enum motion put_move(struct encoding *encoding, const struct answered_run *run,
                            enum motion last)
{
    struct known_frame *from = nullptr;
    uint64_t depth = 0;
    for (const struct frame *frame = run->location->frame; !(from = find_frame(encoding, frame));
         frame = frame->caller)
        depth++;
    const uint64_t move = base_of(encoding, from) << 1 | (depth > 0);
    draft_put(&encoding->out, field_by(FIELD_MOVE, last), move);
    if (move == 0)
        return STAYS;
    encoding->previous = encoding->current;
    encoding->current = from;
    if (depth == 0)
        return RETURNS;
    draft_put(&encoding->out, FIELD_DEPTH, depth);
    encoding->current = put_frame(encoding, run->location->frame, run->address);
    return ENTERS;
}

static size_t length_of(const struct answered_run *runs, size_t count)
{
    size_t length = 1;
    while (length < count && length < MANY_RUNS &&
           (length < FEW_RUNS || runs[length].symbol == runs[length - 1].symbol))
        length++;
    return length;
}

struct run_block run_block_make(const struct answered_run *runs, size_t count,
                                struct glossary *glossary, struct arena *home)
{
    struct arena *scratch = &glossary->worker->scratch;
    ARENA_SCOPE(scratch);
    count = length_of(runs, count);
    struct encoding encoding = {
        glossary, scratch, {runs->address, count, .frame_count = 1}, .out = {.arena = scratch}};
    encoding.current = encoding.previous = &encoding.none;
    struct buffer *out = &encoding.out;
    VECTOR_RESERVE(scratch, out, 4 * (size_t)KIB);
    table_reserve(&encoding.frames, count, scratch);
    enum motion motion = STAYS;
    uint64_t last_symbol = 0;
    for (size_t i = 0; i < count; i++) {
        const struct answered_run *run = &runs[i];
        const struct location *location = run->location;
        motion = put_move(&encoding, run, motion);
        const uint32_t changes =
            changes_of(&encoding, encoding.current, location->place, location->discriminator) |
            (location->flags & ROW_FLAGS) | (location->isa ? HAS_ISA : 0U) |
            (run->symbol != (i ? run[-1].symbol : 0) ? NEW_SYMBOL : 0U);
        draft_put(out, field_by(FIELD_CHANGES, motion), changes);
        put_place(out, encoding.current, location->place, location->discriminator, changes,
                  field_by(FIELD_LINE, motion), field_by(FIELD_COLUMN, motion));
        if (location->isa)
            draft_put(out, FIELD_DISCRIMINATOR, location->isa);
        if (changes & NEW_SYMBOL)
            draft_put(out, FIELD_SYMBOL, run->symbol ? 1 + zigzag(run->symbol - last_symbol) : 0);
        last_symbol = run->symbol ?: last_symbol;
        if (i + 1 < count)
            draft_put(out, FIELD_STEP + (changes & ROW_IS_STMT), run[1].address - run->address);
    }
    struct run_block block = encoding.block;
    block.functions.items = VECTOR_COPY(home, &block.functions);
    block.files.items = VECTOR_COPY(home, &block.files);
    block.runs = arena_text(home, buffer_text(out));
    return block;
}

struct draft_block run_block_finish(const struct run_block *block, struct arena *home,
                                    struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    struct buffer head = {.arena = scratch};
    const size_t counts[] = {block->run_count, block->frame_count, block->functions.count,
                             block->files.count};
    for (size_t i = 0; i < countof(counts); i++)
        draft_put(&head, FIELD_COUNT_OF, counts[i]);
    /* A common function has a small number, and any other is near the last such one. */
    for (uint64_t i = 0, last = 0; i < block->functions.count; i++) {
        const struct entry *function = block->functions.items[i];
        const uint64_t step = zigzag(function->number - last);
        const bool is_near = step < function->number || function->uses == 1;
        draft_put(&head, FIELD_FUNCTION_ID, is_near ? step << 1 | 1 : function->number << 1);
        last = is_near ? function->number : last;
    }
    for (size_t i = 0; i < block->files.count; i++)
        draft_put(&head, FIELD_FILE_ID, block->files.items[i]->number);
    return (struct draft_block){block->key,
                                .numbers = {arena_text(home, buffer_text(&head)), block->runs}};
}
