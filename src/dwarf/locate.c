#include "dwarf/locate.h"

#include "dwarf/inlines.h"
#include "dwarf/lines.h"

struct unit_index {
    struct line_index *lines; /* NULL if the unit is damaged. */
    struct sweep *sweep;      /* NULL if nothing needs functions. */
    struct function_cache functions;
};

static struct unit_index *index_unit(struct unit *unit, const struct split_finder *finder,
                                     const struct job *job)
{
    struct unit_index *index = ARENA_ZEROS(job->memory, struct unit_index, 1);
    if (!unit_read_root(unit, job->worker) || !(index->lines = line_index_create(unit, job)))
        return index;
    if (job->detail == DETAIL_LINES && !line_index_has_twins(index->lines))
        return index;

    /* Without its split unit a skeleton may still have frames: -fsplit-dwarf-inlining. */
    struct unit *body = (unit->split_name ? split_find(unit, finder, job->worker) : NULL) ?: unit;
    if (unit_open(body, job->worker)) {
        index->sweep = sweep_create(body, job);
        index->functions.unit = body;
    } else {
        index->lines = NULL;
    }
    return index;
}

/* Answers for a rising series of addresses. Each part holds up to its `until`. */
struct locator {
    struct unit *unit;
    struct unit_index *index;
    const struct job *job;
    struct line_reader lines;
    struct swept_function *function;
    uint64_t function_until;
    const struct frame *frame;
    uint64_t frame_until;
    bool damaged;
};

static void enter_function(struct locator *locator, const struct pair *waiting, size_t count)
{
    locator->function_until = UINT64_MAX;
    locator->frame = NULL;
    locator->frame_until = UINT64_MAX;
    locator->damaged = !sweep_find(locator->index->sweep, waiting->key, &locator->function,
                                   &locator->function_until, locator->job);
    if (!locator->function || locator->job->detail == DETAIL_LINES)
        return;
    size_t inside = 1;
    while (inside < count && waiting[inside].key < locator->function_until)
        inside++;
    inlines_prepare(locator->function, inside, locator->job);
    locator->frame_until = 0;
}

/* Answers for the first of COUNT addresses that are WAITING. */
static struct location locate(struct locator *locator, const struct pair *waiting, size_t count)
{
    const struct job *job = locator->job;
    const uint64_t address = waiting->key;
    if (locator->index->sweep && address >= locator->function_until)
        enter_function(locator, waiting, count);
    if (locator->function && address >= locator->frame_until) {
        locator->frame_until = locator->function_until;
        locator->frame = inlines_find(locator->function, address, &locator->frame_until,
                                      &locator->index->functions, job);
        locator->damaged = !locator->frame;
    }

    /* A line without its frames would put inlined code in the wrong function. */
    const struct location damaged = {.damaged = true};
    if (locator->damaged)
        return damaged;
    struct location location = {.frame = locator->frame};
    const struct die_ref function =
        locator->function ? locator->function->die : (struct die_ref){0};
    const struct row *row = line_reader_seek(&locator->lines, address, function, job);
    if (row && !line_program_file(locator->unit, row->file, &location.place.file, job->worker))
        return damaged;
    if (row && location.place.file) {
        location.place.line = row->line;
        location.place.column = row->column;
        location.discriminator = row->discriminator;
        location.isa = row->isa;
        location.flags = row->flags;
    }
    return location;
}

void locate_in_unit(struct unit *unit, const struct pair *waiting, size_t count,
                    struct location *locations, const struct split_finder *finder,
                    const struct job *job)
{
    if (!unit->index)
        unit->index = index_unit(unit, finder, job);
    struct locator locator = {unit, unit->index, job, .lines = {.index = unit->index->lines}};
    for (size_t i = 0; i < count; i++)
        locations[waiting[i].value] = unit->index->lines ? locate(&locator, &waiting[i], count - i)
                                                         : (struct location){.damaged = true};
}
