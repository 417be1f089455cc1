/* The arithmetic from each kind of number to an address, once the module is known.
 *
 * The address is that of the number as it is given. But for a return address, BACK is 1, and the
 * byte before decides the module and the segment, since a call may be the last thing in them. */
#pragma once

#include "space/placer.h"

/* REF may be null, or have no module. */
struct placement convert_in_module(struct placer *placer, const struct module_ref *ref,
                                   const struct raw_frame *frame, uint64_t back);

/* SPACE may be null. */
struct placement convert_in_space(struct placer *placer, struct space *space,
                                  const struct raw_frame *frame, uint64_t back);

/* For a NUMBER_MAPPED. */
struct placement convert_in_mapping(struct placer *placer, const struct raw_frame *frame,
                                    uint64_t back);

/* ADDRESS as an instruction has it: a return to Thumb code has its low bit set. */
static inline uint64_t instruction_address(const struct module_ref *ref, uint64_t address)
{
    return ref_module(ref) && ref->machine == EM_ARM ? address & ~(uint64_t)1 : address;
}

/* The one place where a return address becomes that of its call. */
static inline uint64_t call_before(const struct module_ref *ref, uint64_t return_address)
{
    return instruction_address(ref, return_address) - 1;
}
