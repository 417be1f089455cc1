#include "space/place.h"

#include "base/console.h"
#include "space/by_symbol.h"
#include "space/sampled.h"

enum { LOWEST_PROGRAM = 0x8000 };

/* The space of a list's addresses that name no module; NULL if that is a.out, and it is absent. */
static struct space *default_space(struct placer *placer)
{
    if (placer->chooser.named)
        return placer->chooser.named;
    if (!placer->a_out && retry_is_due(placer->a_out_retry)) {
        const double started = clock_seconds();
        AUTO_FREE char *problem = NULL;
        placer->a_out = space_open(placer->chooser.catalog,
                                   &(struct space_spec){.executable = "a.out"}, &problem);
        if (problem)
            message_error(placer->messages, "%s; name the binary with -e", problem);
        placer->a_out_retry = retry_after(started);
    }
    return placer->a_out;
}

static struct placement in_section(const struct module_ref *ref, const struct raw_frame *frame)
{
    const struct placed_section *section =
        layout_find_named(module_layout(ref->module), frame->name);
    if (!section)
        return (struct placement){ref, .outcome = NO_SUCH_SECTION};
    const uint64_t address = section->start + frame->number;
    return (struct placement){ref, address, address,
                              frame->number < section->end - section->start ? PLACED
                                                                            : PLACED_OUTSIDE};
}

/* Converts *NUMBER, if it is of a kind that the module alone can settle. */
static bool convert(struct module *module, const struct raw_frame *frame, uint64_t *number)
{
    const struct module_facts *facts = module_facts(module);
    const struct layout *layout = module_layout(module);
    const struct placed_section *section = NULL;
    uint64_t start = 0;
    switch (frame->kind) {
    case NUMBER_OBJECT_ADDRESS:
        if (facts->type != ET_REL)
            return true;
        section = layout_find_code_past(layout, *number);
        *number += section ? section->start : 0;
        return section;
    case NUMBER_FROM_BASE:
        if (*number < frame->base)
            return false;
        *number += facts->low - frame->base;
        return true;
    case NUMBER_IN_CODE_PAGES:
        if (facts->type == ET_EXEC)
            return true;
        if (!layout_find_code_pages(layout, frame->size, &start))
            return false;
        *number += start - frame->base;
        return true;
    case NUMBER_FILE_OFFSET:
        return layout_address_of_offset(layout, *number, number);
    default:
        return true;
    }
}

/* Here and below, the address is that of the number as it is given. But it is the byte so far BACK
 * from there that decides the module and the segment, since a call may be the last thing in them.
 */
static struct placement in_module(struct placer *placer, const struct module_ref *ref,
                                  const struct raw_frame *frame, uint64_t back)
{
    const bool is_named =
        frame->kind == NUMBER_SECTION_OFFSET || frame->kind == NUMBER_SYMBOL_OFFSET;
    if (!ref_module(ref))
        return is_named ? (struct placement){ref, back, 0, PLACED}
                        : (struct placement){ref, frame->number, frame->number, PLACED};
    if (frame->kind == NUMBER_SECTION_OFFSET)
        return in_section(ref, frame);
    if (is_named)
        return frame->module.producer == BY_LOG ? place_by_logged_symbol(placer, ref, frame)
                                                : place_by_given_symbol(placer, ref, frame, back);
    uint64_t address = frame->number - back;
    const bool is_placed = frame->kind == NUMBER_ADDRESS || convert(ref->module, frame, &address);
    return (struct placement){ref, address + back, frame->number, is_placed ? PLACED : UNPLACED};
}

static struct placement in_space(struct placer *placer, struct space *space,
                                 const struct raw_frame *frame, uint64_t back)
{
    const struct module_ref *only = space ? space_only_module(space) : NULL;
    if (only || !space)
        return in_module(placer, only, frame, back);
    if (frame->kind == NUMBER_SECTION_OFFSET)
        return (struct placement){.outcome = NEEDS_ONE_MODULE};
    if (frame->kind == NUMBER_SYMBOL_OFFSET)
        return place_by_symbol_in_space(placer, space, frame, back);

    uint64_t address = frame->number - back;
    const struct module_ref *ref = space_find(space, &address);
    const bool is_placed = !ref_module(ref) || frame->kind == NUMBER_OBJECT_ADDRESS ||
                           convert(ref->module, frame, &address);
    return (struct placement){ref, address + back, frame->number, is_placed ? PLACED : UNPLACED};
}

static const struct module_ref *claimed_module(struct placer *placer,
                                               const struct module_claim *claim)
{
    if (claim->kind == MODULE_UNNAMED && claim->build_id.size == 0)
        return chooser_program(&placer->chooser);
    return claim->pinned ?: choose(&placer->chooser, claim, 0);
}

static struct placement at_run_time(struct placer *placer, const struct raw_frame *frame,
                                    uint64_t back)
{
    struct chooser *chooser = &placer->chooser;
    if (chooser->named && !space_only_module(chooser->named))
        return in_space(placer, chooser->named, frame, back);

    /* Much that is no frame looks like this, so a missing module is not worth a message. */
    const struct text name = frame->module.name;
    if (name.size && !chooser_has_file(chooser, name) && !chooser_program_called(chooser, name) &&
        !(text_find(name, TEXT("/")) && frame->number >= LOWEST_PROGRAM))
        return (struct placement){.outcome = NOT_A_FRAME};
    const struct module_ref *ref = claimed_module(placer, &frame->module);
    if (!ref || (ref->module &&
                 (module_facts(ref->module)->type != ET_EXEC || !ref_holds(ref, frame->number))))
        return (struct placement){.outcome = NOT_A_FRAME};
    return in_module(placer, ref, frame, back);
}

static struct placement in_mapping(struct placer *placer, const struct raw_frame *frame,
                                   uint64_t back)
{
    const struct mapping *mapping =
        processes_mapping_at(&placer->processes, frame->task, frame->number - back);
    if (!mapping)
        return (struct placement){.outcome = UNPLACED};
    return (struct placement){choose(&placer->chooser, &mapping->load->claim, 0),
                              frame->number + mapping->shift, frame->number, PLACED};
}

static struct placement locate(struct placer *placer, const struct raw_frame *frame, uint64_t back)
{
    const struct module_claim *claim = &frame->module;
    if (claim->kind == MODULE_UNNAMED && claim->producer == BY_USER)
        return in_space(placer, default_space(placer), frame, back);
    switch (frame->kind) {
    case NUMBER_RUN_TIME:
        return at_run_time(placer, frame, back);
    case NUMBER_MAPPED:
        return in_mapping(placer, frame, back);
    case NUMBER_SAMPLED:
        return place_sampled(placer, frame, back);
    default:
        return in_module(placer, claimed_module(placer, claim), frame, back);
    }
}

/* Only the C library has such code, and asking costs a microsecond. */
static bool returns_from_signal(const struct placement *placement)
{
    const struct module_ref *ref = placement->ref;
    if (placement->outcome != PLACED || !ref_holds(ref, placement->address))
        return false;
    const struct text name = text_basename(text_of(ref->name));
    const bool may_have =
        text_starts_with(name, TEXT("libc.")) || text_starts_with(name, TEXT("libc-")) ||
        text_starts_with(name, TEXT("libpthread")) || module_layout(ref->module)->is_static;
    return may_have && module_prepare(ref->module) &&
           module_returns_from_signal(ref->module, placement->address);
}

struct placement place_any(struct placer *placer, const struct raw_frame *frame)
{
    const bool is_return =
        frame->is_return == RETURN_YES ||
        (frame->is_return == RETURN_UNLESS_INTERRUPTED && !placer->is_after_signal);
    struct placement placement = locate(placer, frame, is_return);
    if (placement.outcome == NOT_A_FRAME)
        return placement;
    placer->is_after_signal = frame->may_end_a_handler && returns_from_signal(&placement);
    placement.address = placement.outcome > PLACED_OUTSIDE
                            ? NO_ADDRESS
                            : placement.address - (is_return && !placer->is_after_signal);
    return placement;
}

void placer_map(struct placer *placer, const struct raw_mapping *mapping)
{
    processes_map(&placer->processes, mapping);
    placer->revision++;
}

void placer_fork(struct placer *placer, int64_t process, int64_t thread, int64_t parent)
{
    processes_fork(&placer->processes, process, thread, parent);
    placer->revision++;
}

void placer_exec(struct placer *placer, int64_t process)
{
    processes_exec(&placer->processes, process);
    placer->revision++;
}

uint64_t placer_revision(const struct placer *placer)
{
    return placer->revision;
}

void placer_pin(struct placer *placer, struct module_claim *claim)
{
    if (claim->kind == MODULE_UNNAMED) {
        claim->pinned = chooser_program(&placer->chooser);
        return;
    }
    const struct module_ref *ref = choose(&placer->chooser, claim, 0);
    if (!ref->module)
        return;
    catalog_pin(placer->chooser.catalog, ref->module);
    const struct module_ref pinned = module_ref_of(ref->module, xstrdup(ref->name));
    claim->pinned = xmemdup(&pinned, sizeof pinned, sizeof pinned);
}

void placer_require_section(struct placer *placer, const char *name)
{
    const struct space *space = default_space(placer);
    if (!space)
        exit(EXIT_FAILURE);
    const struct module_ref *only = space_only_module(space);
    if (!only)
        fatal("-j needs exactly one module");
    if (!layout_find_named(module_layout(only->module), text_of(name)))
        fatal("%s: cannot find section '%s'", only->name, name);
}

const struct module_ref *placer_program(const struct placer *placer)
{
    return chooser_program(&placer->chooser);
}

bool placer_has_file(struct placer *placer, struct text path)
{
    return chooser_has_file(&placer->chooser, path);
}
