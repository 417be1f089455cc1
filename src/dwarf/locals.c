#include "dwarf/locals.h"

#include "dwarf/line_program.h"
#include "dwarf/reference.h"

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

/* An attribute, with the unit that gives it its meaning; absent if that is null. */
struct inherited {
    struct unit *unit;
    struct value value;
};

static struct inherited inherit(struct die_ref die, uint16_t name, struct worker *worker)
{
    struct origin_chain chain = origin_chain_start(die);
    for (struct attribute attribute; origin_chain_next(&chain, &attribute, worker);)
        if (attribute.name == name)
            return (struct inherited){chain.at.unit, attribute.value};
    return (struct inherited){};
}

static struct die_ref type_of(struct die_ref die, struct worker *worker)
{
    const struct inherited link = inherit(die, DW_AT_type, worker);
    struct die_ref type = {};
    if (link.unit)
        die_follow(link.unit, link.value, &type, worker);
    return type;
}

static const char *name_of(struct die_ref die, struct worker *worker)
{
    const struct inherited found = inherit(die, DW_AT_name, worker);
    const char *name = nullptr;
    if (found.unit)
        unit_string(found.unit, found.value, &name, file_arena(found.unit->file, worker));
    return name;
}

/* Steps through a DIE and all below it. */
struct tree_walk {
    struct cursor cursor;
    struct die_ref at;
    uint64_t tag;
    size_t depth, next_depth;
};

static struct tree_walk walk_start(struct die_ref top)
{
    return (struct tree_walk){.cursor = unit_cursor(top.unit, top.offset), .at = top};
}

static bool walk_next(struct tree_walk *walk)
{
    const struct unit *unit = walk->at.unit;
    while ((walk->next_depth > 0 || !walk->tag) && cursor_left(&walk->cursor)) {
        walk->at.offset = unit_offset_of(unit, &walk->cursor);
        const uint64_t code = cursor_uleb(&walk->cursor);
        if (code == 0 && walk->next_depth > 0) {
            walk->next_depth--;
            continue;
        }
        const struct abbrev *abbrev = abbrev_find(unit->abbrevs, code);
        if (!abbrev)
            break;
        abbrev_pass(abbrev, unit->encoding, &walk->cursor, &(struct extent){});
        walk->tag = die_at(walk->at).tag;
        walk->depth = walk->next_depth;
        walk->next_depth += abbrev->has_children;
        return walk->tag && !walk->cursor.failed;
    }
    return false;
}

static uint64_t element_count(struct die_ref array)
{
    uint64_t product = 1;
    for (struct tree_walk walk = walk_start(array); walk_next(&walk);) {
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
         links++, type = type_of(type, worker)) {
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
            type = type_of(type, worker);
            return known(count * pointer *
                         (type.unit && die_at(type).tag == DW_TAG_subroutine_type ? 2 : 1));
        case DW_TAG_array_type:
            count *= element_count(type);
            break;
        case DW_TAG_subroutine_type:
            return (struct maybe){};
        default:
            break;
        }
    }
    return (struct maybe){};
}

static struct maybe frame_offset_of(struct die_ref variable, struct die_ref function)
{
    struct cursor base = die_expression(function, DW_AT_frame_base);
    struct cursor location = die_expression(variable, DW_AT_location);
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
        .declaration.line = (uint32_t)inherit(variable, DW_AT_decl_line, worker).value.number,
        .frame_offset = frame_offset_of(variable, function),
        .size = size_of(type_of(variable, worker), worker),
        .tag_offset = constant(die_value(variable, LLVM_TAG_OFFSET)),
    };
    const struct inherited file = inherit(variable, DW_AT_decl_file, worker);
    if (file.unit)
        line_program_file(file.unit, file.value.number, &local.declaration.file, worker);
    return local;
}

struct locals locals_read(struct die_ref function, struct worker *worker)
{
    ARENA_SCOPE(&worker->scratch);
    VECTOR(struct local) locals = {};
    VECTOR(struct die_ref) owners = {}; /* For each depth, the function or call that it is in. */
    VECTOR_PUSH(&worker->scratch, &owners, function);
    for (struct tree_walk walk = walk_start(function); walk_next(&walk);) {
        struct die_ref owner = owners.items[walk.depth];
        if (walk.tag == DW_TAG_subprogram && walk.depth > 0)
            owner = (struct die_ref){};
        else if (walk.tag == DW_TAG_inlined_subroutine && owner.unit)
            owner = walk.at;
        owners.count = walk.depth + 1;
        VECTOR_PUSH(&worker->scratch, &owners, owner);
        if (owner.unit && (walk.tag == DW_TAG_variable || walk.tag == DW_TAG_formal_parameter)) {
            const struct local local = describe_local(walk.at, owner, function, worker);
            VECTOR_PUSH(&worker->scratch, &locals, local);
        }
    }
    return (struct locals){VECTOR_COPY(file_arena(function.unit->file, worker), &locals),
                           locals.count};
}
