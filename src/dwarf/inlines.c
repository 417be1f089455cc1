#include "dwarf/inlines.h"

#include "dwarf/line_program.h"
#include "dwarf/ranges.h"
#include "dwarf/reference.h"

enum { MAX_DEPTH = 4096, GNU_DISCRIMINATOR = 0x2136 };

/* Stands for the scope of DIEs that are not this function's code: local types and functions. */
static constexpr uint32_t FOREIGN = UINT32_MAX;

/* The function itself is scope 0, and its own parent. */
struct scope {
    uint64_t offset;
    uint32_t parent;
    const struct frame *frame;
};

struct inline_tree {
    struct scope *scopes; /* Null if damaged. */
    struct range_map map;
};

typedef VECTOR(struct scope) scope_vector;

static bool walk(struct die_ref function, scope_vector *scopes, struct range_collector *collector)
{
    const struct unit *unit = function.unit;
    const struct abbrev_table table = *unit->abbrevs;
    struct cursor cursor = unit_cursor(unit, function.offset);
    uint32_t enclosing[MAX_DEPTH + 1];
    enclosing[0] = 0;
    size_t depth = 0;
    do {
        const uint64_t offset = unit_offset_of(unit, &cursor);
        const uint64_t code = cursor_uleb(&cursor);
        if (code == 0 && depth > 0) {
            depth--;
            continue;
        }
        const struct abbrev *abbrev = abbrev_find(&table, code);
        if (!abbrev)
            return unit_damaged(unit, offset, "bad DIE");
        struct extent extent;
        if (abbrev->role == ROLE_INLINED)
            extent = (struct extent){};
        const uint64_t sibling = abbrev_pass(abbrev, table.encoding, &cursor, &extent);

        uint32_t scope = enclosing[depth];
        if (abbrev->role == ROLE_INLINED && scope != FOREIGN) {
            if (!ranges_collect(collector, unit, &extent, scopes->count))
                return false;
            VECTOR_PUSH(collector->arena, scopes, (struct scope){offset, scope, nullptr});
            scope = (uint32_t)scopes->count - 1;
        } else if (abbrev->role != ROLE_BLOCK && depth > 0) {
            scope = FOREIGN;
        }
        if (!abbrev->has_children || (scope == FOREIGN && unit_jump(unit, &cursor, sibling)))
            continue;
        if (depth == MAX_DEPTH)
            return unit_damaged(unit, offset, "DIEs nested too deeply");
        enclosing[++depth] = scope;
    } while (depth > 0 && cursor_left(&cursor));
    return !cursor.failed || unit_damaged(unit, function.offset, "bad DIE");
}

static struct inline_tree *read_tree(struct die_ref function, const struct job *job)
{
    struct arena *scratch = &job->worker->scratch;
    ARENA_SCOPE(scratch);
    scope_vector scopes = {};
    VECTOR_PUSH(scratch, &scopes, (struct scope){.offset = function.offset});
    struct range_collector collector = {.code = job->code, .arena = scratch};
    if (!walk(function, &scopes, &collector))
        return ARENA_ZEROS(job->memory, struct inline_tree, 1);

    /* A call comes after those that it is inside, so the last one must answer. */
    const size_t count = collector.ranges.count;
    struct range *ranges = ARENA_ARRAY(job->memory, struct range, count);
    for (size_t i = 0; i < count; i++)
        ranges[i] = collector.ranges.items[count - 1 - i];
    return ARENA_NEW(job->memory, struct inline_tree, VECTOR_COPY(job->memory, &scopes),
                     range_map_of(ranges, count));
}

void inlines_prepare(struct swept_function *function, size_t lookups, const struct job *job)
{
    if (!function->inlines)
        function->inlines = read_tree(function->die, job);
    range_map_expect(&function->inlines->map, lookups, job->memory, &job->worker->scratch);
}

/* Fills in the rest of FRAME from its DIE. Returns false on damage. */
static bool read_frame(struct frame *frame, struct die_ref ref, struct function_cache *cache,
                       const struct job *job)
{
    struct value origin = {};
    bool has_own_name = false;
    bool sound = true;
    struct die die = die_at(ref);
    for (struct attribute attribute; die_next(&die, &attribute);) {
        const struct value value = attribute.value;
        switch (attribute.name) {
        case DW_AT_abstract_origin:
            origin = value;
            break;
        case DW_AT_name:
        case DW_AT_linkage_name:
        case DW_AT_MIPS_linkage_name:
            has_own_name = true;
            break;
        case DW_AT_call_file:
            sound &= line_program_file(ref.unit, value.number, &frame->call.file, job->worker);
            break;
        case DW_AT_call_line:
            frame->call.line = (uint32_t)value.number;
            break;
        case DW_AT_call_column:
            frame->call.column = (uint32_t)value.number;
            break;
        case GNU_DISCRIMINATOR:
            frame->call_discriminator = (uint32_t)value.number;
            break;
        case DW_AT_low_pc:
            frame->has_low_pc =
                job->detail >= DETAIL_DECLARATIONS && unit_address(ref.unit, value, &frame->low_pc);
            frame->low_pc -= job->bias;
            break;
        default:
            break;
        }
    }

    /* All the calls of a function share its origin, and so its entry in the cache. */
    struct die_ref named = ref;
    if (origin.form && !has_own_name)
        sound &= die_follow(ref.unit, origin, &named, job->worker);
    if (!sound || !(frame->function = function_cache_get(cache, named, job)))
        return false;
    frame->name = frame->function->name;
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep.
static const struct frame *frame_of(const struct swept_function *function, uint32_t index,
                                    struct function_cache *cache, const struct job *job)
{
    struct scope *scope = &function->inlines->scopes[index];
    if (scope->frame)
        return scope->frame;
    struct outer_frame outer = {.frame.is_nested = index == 0 && function->is_nested,
                                .die = {function->die.unit, scope->offset}};
    if (index > 0 && !(outer.frame.caller = frame_of(function, scope->parent, cache, job)))
        return nullptr;
    if (read_frame(&outer.frame, outer.die, cache, job))
        scope->frame = arena_copy(job->answers, &outer, index ? sizeof outer.frame : sizeof outer);
    return scope->frame;
}

const struct frame *inlines_find(const struct swept_function *function, uint64_t address,
                                 uint64_t *until, struct function_cache *cache,
                                 const struct job *job)
{
    if (!function->inlines->scopes)
        return nullptr;
    const uint64_t found = range_map_find(&function->inlines->map, address, until);
    return frame_of(function, found == RANGE_NONE ? 0 : (uint32_t)found, cache, job);
}
