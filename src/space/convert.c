#include "space/convert.h"

#include "space/by_symbol.h"

static struct placement in_section(const struct module_ref *ref, const struct raw_frame *frame)
{
    const struct placed_section *section =
        layout_find_named(module_layout(ref->module), frame->name);
    if (!section)
        return (struct placement){ref, .outcome = NO_SUCH_SECTION};
    const uint64_t address = section->start + frame->number;
    return (struct placement){
        ref, address, address,
        .outcome = frame->number < section->end - section->start ? PLACED : PLACED_OUTSIDE};
}

/* Converts *NUMBER, if it is of a kind that the module alone can settle. */
static bool convert(struct placer *placer, const struct module_ref *ref,
                    const struct raw_frame *frame, uint64_t *number)
{
    const struct module_facts *facts = module_facts(ref->binary);
    const struct layout *layout = module_layout(ref->binary);
    const struct placed_section *section = nullptr;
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
        if (!layout->knows_offsets && facts->type != ET_REL)
            message_warning(
                placer->messages,
                "%s: is a debug file, which has lost its file offsets; the binary is needed",
                facts->path);
        return layout_address_of_offset(layout, *number, number) &&
               (layout->knows_offsets || !layout_has_code_at(layout, *number));
    default:
        return true;
    }
}

enum { TRIES = 7 };

/* On AArch64, the bits of a pointer above its address may hold a tag or a signature, and how many
 * bits the address has is up to the kernel. So each width is tried; INDEX 0 changes nothing. */
static uint64_t untagged(uint64_t number, size_t index)
{
    static const uint8_t widths[TRIES] = {64, 56, 52, 48, 47, 42, 39};
    const uint64_t top = index ? UINT64_MAX << widths[index] : 0;
    return number >> 55 & 1 ? number | top : number & ~top;
}

/* Whether try number INDEX has given the address. */
static bool is_found(size_t index, const struct module_ref *ref, uint64_t address)
{
    return ref_holds(ref, address) && (index == 0 || ref->machine == EM_AARCH64);
}

struct placement convert_in_module(struct placer *placer, const struct module_ref *ref,
                                   const struct raw_frame *frame, uint64_t back)
{
    const bool is_named =
        frame->kind == NUMBER_SECTION_OFFSET || frame->kind == NUMBER_SYMBOL_OFFSET;
    if (!ref_module(ref))
        return is_named ? (struct placement){ref, back, 0, .outcome = PLACED}
                        : (struct placement){ref, frame->number, frame->number, .outcome = PLACED};
    if (frame->kind == NUMBER_SECTION_OFFSET)
        return in_section(ref, frame);
    if (is_named)
        return frame->module.producer == BY_LOG ? place_by_logged_symbol(placer, ref, frame)
                                                : place_by_given_symbol(placer, ref, frame, back);

    const bool is_pointer =
        back || frame->kind == NUMBER_FROM_BASE || frame->kind == NUMBER_RUN_TIME;
    for (size_t index = 1; is_pointer && ref->machine == EM_AARCH64 && index < TRIES; index++) {
        uint64_t address = untagged(frame->number, index) - back;
        if (convert(placer, ref, frame, &address) && is_found(index, ref, address))
            return (struct placement){ref, address + back, frame->number, .outcome = PLACED};
    }
    uint64_t address = frame->number - back;
    const bool is_placed = frame->kind == NUMBER_ADDRESS || convert(placer, ref, frame, &address);
    return (struct placement){ref, address + back, frame->number,
                              .outcome = is_placed ? PLACED : UNPLACED};
}

struct placement convert_in_space(struct placer *placer, struct space *space,
                                  const struct raw_frame *frame, uint64_t back)
{
    const struct module_ref *only = space ? space_only_module(space) : nullptr;
    if (only || !space)
        return convert_in_module(placer, only, frame, back);
    if (frame->kind == NUMBER_SECTION_OFFSET)
        return (struct placement){.outcome = NEEDS_ONE_MODULE};
    if (frame->kind == NUMBER_SYMBOL_OFFSET)
        return place_by_symbol_in_space(placer, space, frame, back);

    uint64_t address = frame->number - back;
    const struct module_ref *ref = space_find(space, &address);
    for (size_t index = 1; !ref && index < TRIES; index++) {
        uint64_t other = untagged(frame->number, index) - back;
        const struct module_ref *holder = space_find(space, &other);
        if (is_found(index, holder, other))
            ref = holder, address = other;
    }
    const bool is_placed = !ref_module(ref) || frame->kind == NUMBER_OBJECT_ADDRESS ||
                           convert(placer, ref, frame, &address);
    return (struct placement){ref, address + back, frame->number,
                              .outcome = is_placed ? PLACED : UNPLACED};
}

struct placement convert_in_mapping(struct placer *placer, const struct raw_frame *frame,
                                    uint64_t back)
{
    for (size_t index = 0; index < TRIES; index++) {
        const uint64_t number = untagged(frame->number, index);
        const struct mapping *mapping =
            processes_mapping_at(&placer->processes, frame->task, number - back);
        const struct module_ref *ref =
            mapping ? choose(&placer->chooser, &mapping->load->claim, 0) : nullptr;
        if (ref && (index == 0 || is_found(index, ref, number + mapping->shift)))
            return (struct placement){ref, number + mapping->shift, frame->number,
                                      .outcome = PLACED};
    }
    return (struct placement){.outcome = UNPLACED};
}
