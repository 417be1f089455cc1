#include "dwarf/details.h"

#include "dwarf/die.h"
#include "dwarf/line_program.h"

enum { LLVM_TAG_OFFSET = 0x3e03 };

static struct maybe known(uint64_t value)
{
    return (struct maybe){true, value};
}

static struct maybe constant(struct value value)
{
    const bool is_constant = (value.form >= DW_FORM_data2 && value.form <= DW_FORM_data8) ||
                             value.form == DW_FORM_data1 || value.form == DW_FORM_sdata ||
                             value.form == DW_FORM_udata || value.form == DW_FORM_implicit_const;
    return (struct maybe){is_constant, value.number};
}

struct maybe frame_low_pc(const struct frame *frame)
{
    const struct value value = die_value(frame->die, DW_AT_low_pc);
    struct maybe address = {0};
    address.is_known = value.form && unit_address(frame->die.unit, value, &address.value);
    return address;
}

static struct die_ref follow(struct die_ref ref, uint16_t name, struct worker *worker)
{
    struct die_ref target = {0};
    if (ref.unit)
        die_follow(ref.unit, die_value(ref, name), &target, worker);
    return target;
}

/* The first DIE that has the attribute NAME, along the chain of origins from REF. */
static struct die_ref holder_of(struct die_ref ref, uint16_t name, struct worker *worker)
{
    for (uint32_t links = 0; links < DIE_MAX_LINKS && ref.unit && !die_value(ref, name).form;
         links++) {
        const struct die_ref origin = follow(ref, DW_AT_abstract_origin, worker);
        ref = origin.unit ? origin : follow(ref, DW_AT_specification, worker);
    }
    return ref;
}

static const char *name_of(struct die_ref ref, struct worker *worker)
{
    const char *name = NULL;
    ref = holder_of(ref, DW_AT_name, worker);
    if (ref.unit)
        unit_string(ref.unit, die_value(ref, DW_AT_name), &name, &worker->scratch);
    return name;
}

/* Steps through a DIE and all below it. */
struct tree_walk {
    struct die_ref at;
    uint64_t tag, next;
    size_t depth, next_depth;
};

static bool walk_next(struct tree_walk *walk)
{
    if (walk->next) {
        struct cursor cursor = unit_cursor(walk->at.unit, walk->next);
        for (; walk->next_depth > 0 && !cursor.failed && cursor_uleb(&cursor) == 0;
             walk->next_depth--)
            walk->next = unit_offset_of(walk->at.unit, &cursor);
        if (walk->next_depth == 0 || cursor.failed)
            return false;
        walk->at.offset = walk->next;
    }
    struct die die = die_at(walk->at);
    while (die_next(&die, &(struct attribute){0})) {
    }
    walk->tag = die.tag;
    walk->next = unit_offset_of(walk->at.unit, &die.values);
    walk->depth = walk->next_depth;
    walk->next_depth += die.has_children;
    return !die_failed(&die);
}

static uint64_t element_count(struct die_ref array)
{
    uint64_t product = 1;
    for (struct tree_walk walk = {.at = array}; walk_next(&walk);) {
        const struct maybe count = constant(die_value(walk.at, DW_AT_count));
        const struct maybe upper = constant(die_value(walk.at, DW_AT_upper_bound));
        if (walk.tag == DW_TAG_subrange_type && (count.is_known || upper.is_known))
            product *= count.is_known
                           ? count.value
                           : upper.value + 1 - die_value(walk.at, DW_AT_lower_bound).number;
    }
    return product;
}

static struct maybe size_of(struct die_ref type, struct worker *worker)
{
    uint64_t count = 1;
    for (uint32_t links = 0; links < DIE_MAX_LINKS && type.unit;
         links++, type = follow(type, DW_AT_type, worker)) {
        const struct maybe size = constant(die_value(type, DW_AT_byte_size));
        const uint64_t pointer = type.unit->encoding.address_size;
        if (size.is_known)
            return known(count * size.value);
        switch (die_at(type).tag) {
        case DW_TAG_pointer_type:
        case DW_TAG_reference_type:
        case DW_TAG_rvalue_reference_type:
            return known(count * pointer);
        case DW_TAG_ptr_to_member_type:
            type = follow(type, DW_AT_type, worker);
            return known(count * pointer *
                         (type.unit && die_at(type).tag == DW_TAG_subroutine_type ? 2 : 1));
        case DW_TAG_array_type:
            count *= element_count(type);
            break;
        case DW_TAG_subroutine_type:
            return (struct maybe){0};
        default:
            break;
        }
    }
    return (struct maybe){0};
}

/* The bytes of an attribute that is a single expression; none for a list of them. */
static struct cursor expression_of(struct die_ref ref, uint16_t name)
{
    struct die die = die_at(ref);
    for (struct attribute attribute; die_next(&die, &attribute);)
        if (attribute.name == name &&
            (attribute.value.form == DW_FORM_exprloc || attribute.value.form == DW_FORM_block1))
            return (struct cursor){die.values.next - attribute.value.number, die.values.next, false,
                                   false};
    return (struct cursor){die.values.end, die.values.end, false, true};
}

static struct maybe frame_offset_of(struct die_ref variable, struct die_ref function)
{
    struct cursor base = expression_of(function, DW_AT_frame_base);
    struct cursor location = expression_of(variable, DW_AT_location);
    const uint32_t base_register = (uint32_t)cursor_u8(&base) - DW_OP_reg0;
    const uint8_t operation = cursor_u8(&location);
    const uint64_t offset = cursor_sleb(&location);
    const bool is_in_frame = operation == DW_OP_fbreg ||
                             (base_register < 32 && operation == DW_OP_breg0 + base_register);
    if (cursor_left(&location) == 1 && location.next[0] == DW_OP_deref)
        cursor_skip(&location, 1);
    return (struct maybe){is_in_frame && !location.failed && cursor_left(&location) == 0, offset};
}

static struct local describe_local(struct die_ref variable, struct die_ref owner,
                                   struct die_ref function, struct worker *worker)
{
    struct local local = {
        .function = name_of(owner, worker),
        .name = name_of(variable, worker),
        .declaration.line =
            (uint32_t)die_value(holder_of(variable, DW_AT_decl_line, worker), DW_AT_decl_line)
                .number,
        .frame_offset = frame_offset_of(variable, function),
        .size =
            size_of(follow(holder_of(variable, DW_AT_type, worker), DW_AT_type, worker), worker),
        .tag_offset = constant(die_value(variable, LLVM_TAG_OFFSET)),
    };
    const struct die_ref declared = holder_of(variable, DW_AT_decl_file, worker);
    if (declared.unit)
        line_program_file(declared.unit, die_value(declared, DW_AT_decl_file).number,
                          &local.declaration.file, worker);
    return local;
}

local_vector frame_locals(const struct frame *frame, struct worker *worker)
{
    local_vector locals = {0};
    VECTOR(struct die_ref) owners = {0}; /* For each depth, the function or call that it is in. */
    VECTOR_PUSH(&worker->scratch, &owners, frame->die);
    for (struct tree_walk walk = {.at = frame->die}; walk_next(&walk);) {
        struct die_ref owner = owners.items[walk.depth];
        if (walk.tag == DW_TAG_subprogram && walk.depth > 0)
            owner = (struct die_ref){0};
        else if (walk.tag == DW_TAG_inlined_subroutine && owner.unit)
            owner = walk.at;
        owners.count = walk.depth + 1;
        VECTOR_PUSH(&worker->scratch, &owners, owner);
        if (owner.unit && (walk.tag == DW_TAG_variable || walk.tag == DW_TAG_formal_parameter)) {
            const struct local local = describe_local(walk.at, owner, frame->die, worker);
            VECTOR_PUSH(&worker->scratch, &locals, local);
        }
    }

    /* These may be the first strings to come from the alternate file. */
    const struct dwarf_file *alternate = frame->die.unit->file->alternate;
    return !alternate || sections_finish(alternate->sections) ? locals : (local_vector){0};
}
