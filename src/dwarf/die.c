#include "dwarf/die.h"

struct die die_of(struct cursor values, struct cursor abbreviation, struct encoding encoding)
{
    const uint64_t tag = cursor_uleb(&abbreviation);
    const bool has_children = cursor_u8(&abbreviation);
    return (struct die){values, abbreviation, encoding, tag, has_children};
}

struct die die_at(struct die_ref ref)
{
    struct cursor values = unit_cursor(ref.unit, ref.offset);
    struct cursor abbreviation = ref.unit->abbrevs->bytes;
    const struct abbrev *abbrev = abbrev_find(ref.unit->abbrevs, cursor_uleb(&values));
    cursor_skip(&abbreviation, abbrev ? abbrev->source : UINT64_MAX);
    return die_of(values, abbreviation, ref.unit->encoding);
}

struct value die_value(struct die_ref ref, uint16_t name)
{
    struct die die = ref.unit ? die_at(ref) : (struct die){};
    for (struct attribute attribute; ref.unit && die_next(&die, &attribute);)
        if (attribute.name == name)
            return attribute.value;
    return (struct value){};
}

struct cursor die_expression(struct die_ref ref, uint16_t name)
{
    struct die die = die_at(ref);
    for (struct attribute attribute; die_next(&die, &attribute);)
        if (attribute.name == name && form_is_expression(attribute.value.form))
            return (struct cursor){die.values.next - attribute.value.number, die.values.next,
                                   die.values.big_endian, false};
    cursor_fail(&die.values);
    return die.values;
}

bool die_next(struct die *die, struct attribute *attribute)
{
    struct attribute_spec spec;
    if (!attribute_spec_read(&spec, &die->specs, die->encoding))
        return false;
    *attribute = (struct attribute){spec.name, value_read(&die->values, &spec, die->encoding)};
    return !die->values.failed;
}
