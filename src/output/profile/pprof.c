/* --format=pprof: the profile as pprof reads it, in a gzipped protocol buffer. */
#include "base/console.h"
#include "output/profile/pprof.pb-c.h"
#include "output/report.h"

#include <isa-l/igzip_lib.h>
#include <sys/param.h>

/* These strings follow the profile's own. */
enum word { SAMPLES, WEIGHT, COUNT, NANOSECONDS, COMMAND, PROCESS, THREAD, WORD_COUNT };

static const char *const words[WORD_COUNT] = {"samples", "weight",  "count", "nanoseconds",
                                              "command", "process", "thread"};

struct encoding {
    const struct profile *profile;
    struct arena *arena;
    Pprof__Profile message;
    size_t *columns; /* Where each event comes among the values of a sample; 0 if it does not. */
};

/* A message in the arena, with the given fields. */
#define MESSAGE(encoding, type, name, ...)                                                         \
    ARENA_NEW((encoding)->arena, Pprof__##type,                                                    \
              PROTOBUF_C_MESSAGE_INIT(&pprof__##name##__descriptor), __VA_ARGS__)

/* Makes room for COUNT in a repeated field, which is empty so far. */
#define RESERVE(encoding, message, field, count)                                                   \
    ((message)->field = ARENA_ARRAY((encoding)->arena, typeof(*(message)->field), count))
#define APPEND(message, field, value) ((message)->field[(message)->n_##field++] = (value))

static int64_t word_number(const struct encoding *encoding, enum word word)
{
    return (int64_t)(encoding->profile->strings.keys.count + word);
}

static void add_strings(struct encoding *encoding)
{
    const struct profile *profile = encoding->profile;
    RESERVE(encoding, &encoding->message, strings, profile->strings.keys.count + WORD_COUNT);
    for (uint32_t i = 0; i < profile->strings.keys.count; i++)
        APPEND(&encoding->message, strings, (char *)profile_string(profile, i).data);
    for (size_t i = 0; i < WORD_COUNT; i++)
        APPEND(&encoding->message, strings, (char *)words[i]);
}

static int compare_events(const void *a, const void *b, void *profile)
{
    return strcmp(profile_event_name(profile, *(const uint32_t *)a).data,
                  profile_event_name(profile, *(const uint32_t *)b).data);
}

/* Stacks that have no event need a type of their own if they do not all weigh 1. */
static bool has_nameless_weights(const struct profile *profile)
{
    for (size_t i = 0; i < profile->sums.count; i++) {
        const struct profile_stack *stack = interned(&profile->stacks, i);
        if (stack->event == 0 && profile->sums.items[i].weight != profile->sums.items[i].count)
            return true;
    }
    return false;
}

/* The count of samples, and then the events by name: pprof compares only profiles whose types are
 * in the same order. */
static void add_sample_types(struct encoding *encoding)
{
    const struct profile *profile = encoding->profile;
    number_vector events = {};
    for (uint32_t event = !has_nameless_weights(profile); event < profile->events.keys.count;
         event++)
        VECTOR_PUSH(encoding->arena, &events, event);
    if (events.count)
        qsort_r(events.items, events.count, sizeof *events.items, compare_events, (void *)profile);

    Pprof__Profile *message = &encoding->message;
    encoding->columns = ARENA_ZEROS(encoding->arena, size_t, profile->events.keys.count);
    RESERVE(encoding, message, sample_types, 1 + events.count);
    APPEND(message, sample_types,
           MESSAGE(encoding, ValueType, value_type, word_number(encoding, SAMPLES),
                   word_number(encoding, COUNT)));
    for (size_t i = 0; i < events.count; i++) {
        const uint32_t name = *(const uint32_t *)interned(&profile->events, events.items[i]);
        const struct text text = profile_string(profile, name);
        const bool is_time =
            text_starts_with(text, TEXT("cpu-clock")) || text_starts_with(text, TEXT("task-clock"));
        Pprof__ValueType *type =
            MESSAGE(encoding, ValueType, value_type, name ?: word_number(encoding, WEIGHT),
                    word_number(encoding, is_time ? NANOSECONDS : COUNT));
        encoding->columns[events.items[i]] = message->n_sample_types;
        APPEND(message, sample_types, type);
        if (events.items[i] == profile->event)
            message->default_sample_type = type->name;
    }
}

static void add_sample(struct encoding *encoding, const struct profile_stack *stack,
                       struct profile_sum sum)
{
    Pprof__Sample *sample =
        MESSAGE(encoding, Sample, sample, .n_values = encoding->message.n_sample_types);
    APPEND(&encoding->message, samples, sample);
    sample->values = ARENA_ZEROS(encoding->arena, int64_t, sample->n_values);
    sample->values[encoding->columns[stack->event]] = (int64_t)MIN(sum.weight, INT64_MAX);
    sample->values[0] = (int64_t)sum.count;
    RESERVE(encoding, sample, location_ids, stack->depth);
    for (size_t i = 0; i < stack->depth; i++)
        APPEND(sample, location_ids, stack->locations[i]);

    const uint32_t labels[] = {profile_function_of(encoding->profile, stack->command)->name,
                               stack->process, stack->thread};
    RESERVE(encoding, sample, labels, countof(labels));
    for (enum word key = COMMAND; key <= THREAD; key++)
        if (labels[key - COMMAND])
            APPEND(
                sample, labels,
                MESSAGE(encoding, Label, label, word_number(encoding, key), labels[key - COMMAND]));
}

/* To pprof, a function is a name in a file. Returns the line for each frame. */
static Pprof__Line **add_functions(struct encoding *encoding)
{
    const struct profile *profile = encoding->profile;
    Pprof__Line **lines = ARENA_ARRAY(encoding->arena, Pprof__Line *, profile->frames.keys.count);
    RESERVE(encoding, &encoding->message, functions, profile->frames.keys.count);
    struct interner known = {};
    for (size_t i = 0; i < profile->frames.keys.count; i++) {
        const struct profile_frame *frame = profile_frame(profile, i);
        const struct profile_function *function = profile_function_of(profile, i);
        if (function->kind == NO_CODE)
            continue;
        const uint32_t key[] = {function->name, frame->file};
        const uint64_t id = 1 + intern(&known, TEXT_OF_OBJECT(key), encoding->arena);
        if (id > encoding->message.n_functions)
            APPEND(&encoding->message, functions,
                   MESSAGE(encoding, Function, function, id, function->name, frame->file));
        lines[i] = MESSAGE(encoding, Line, line, id, frame->line);
    }
    return lines;
}

static void add_locations(struct encoding *encoding, Pprof__Line *const *lines)
{
    const struct interner *all = &encoding->profile->locations;
    RESERVE(encoding, &encoding->message, locations, all->keys.count);
    for (size_t id = 1; id < all->keys.count; id++) {
        const struct profile_location *own = interned(all, id);
        Pprof__Location *location =
            MESSAGE(encoding, Location, location, id, own->mapping, .address = own->address);
        APPEND(&encoding->message, locations, location);
        RESERVE(encoding, location, lines, own->depth);
        for (size_t i = 0; i < own->depth; i++)
            APPEND(location, lines, lines[own->frames[i]]);
    }
}

/* Of the mappings that are of no library, the one with the most locations; or 0. */
static size_t find_program(const struct encoding *encoding)
{
    const struct profile *profile = encoding->profile;
    size_t *counts = ARENA_ZEROS(encoding->arena, size_t, profile->mappings.keys.count), most = 0;
    for (size_t i = 1; i < profile->locations.keys.count; i++) {
        const struct profile_location *location = interned(&profile->locations, i);
        const struct profile_function *function = profile_function_of(profile, location->frames[0]);
        const struct text module = profile_string(profile, function->module);
        counts[location->mapping] += function->kind == CODE_NATIVE && module.size &&
                                     module.data[0] != '[' && !text_find(module, TEXT(".so"));
        most = counts[location->mapping] > counts[most] ? location->mapping : most;
    }
    return most;
}

static void add_mapping(struct encoding *encoding, size_t id)
{
    const struct profile_mapping *own = interned(&encoding->profile->mappings, id);
    if (id)
        APPEND(&encoding->message, mappings,
               MESSAGE(encoding, Mapping, mapping, id, own->segment.start, own->segment.end,
                       own->segment.offset, own->path, own->build_id, true, true, true, true));
}

static void add_gzipped(struct buffer *out, uint8_t *bytes, size_t size, struct arena *arena)
{
    enum { STEP = 256 * KIB };
    struct isal_zstream *stream = ARENA_ARRAY(arena, struct isal_zstream, 1);
    isal_deflate_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = 1;
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream->level_buf = arena_allocate(arena, stream->level_buf_size);
    stream->next_in = bytes;
    stream->avail_in = (uint32_t)size;
    stream->end_of_stream = true;
    while (stream->internal_state.state != ZSTATE_END) {
        stream->next_out = (uint8_t *)buffer_extend(out, stream->avail_out = STEP);
        isal_deflate(stream);
        out->count -= stream->avail_out;
    }
}

static void print_profile(struct printer *printer, const struct profile *profile)
{
    struct arena *scratch = &printer->worker->scratch;
    ARENA_SCOPE(scratch);
    struct encoding encoding = {profile, scratch, .message = PPROF__PROFILE__INIT};
    add_strings(&encoding);
    add_sample_types(&encoding);
    RESERVE(&encoding, &encoding.message, samples, profile->sums.count);
    for (size_t i = 0; i < profile->sums.count; i++)
        add_sample(&encoding, interned(&profile->stacks, i), profile->sums.items[i]);
    add_locations(&encoding, add_functions(&encoding));
    RESERVE(&encoding, &encoding.message, mappings, profile->mappings.keys.count);
    const size_t program = find_program(&encoding);
    add_mapping(&encoding, program);
    for (size_t id = 1; id < profile->mappings.keys.count; id++)
        if (id != program)
            add_mapping(&encoding, id);

    const size_t size = pprof__profile__get_packed_size(&encoding.message);
    if (size > INT32_MAX)
        fatal("the profile is larger than the 2 GiB that a protocol buffer may be");
    uint8_t *bytes = arena_allocate(scratch, size);
    pprof__profile__pack(&encoding.message, bytes);
    add_gzipped(printer->out, bytes, size, scratch);
}

const struct report pprof_report = {needs_all_names, buffer_add_unicode,
                                    .print_profile = print_profile, .detail = PROFILE_ADDRESSES,
                                    .holds_all_events = true};
