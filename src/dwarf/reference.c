#include "dwarf/reference.h"

#include "dwarf/root.h"
#include "dwarf/unit_list.h"

bool die_follow(struct unit *unit, struct value value, struct die_ref *target,
                struct worker *worker)
{
    *target = (struct die_ref){};
    struct unit_file *file = unit->file;
    switch (value.form) {
    case DW_FORM_ref1 ... DW_FORM_ref_udata:
        *target = (struct die_ref){unit, unit->offset + value.number};
        return true;
    case DW_FORM_ref_addr:
        break;
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
        file = file->alternate;
        break;
    default:
        file = nullptr;
    }
    if (!file)
        return true;

    struct unit *other = unit_at(file, value.number, worker);
    if (!other)
        return unit_damaged(unit, unit->offset, "reference out of bounds");
    if (!unit_open(other, worker))
        return false;
    *target = (struct die_ref){other, value.number};
    return true;
}

struct origin_chain origin_chain_start(struct die_ref die)
{
    struct origin_chain chain = {.at = die};
    if (die.unit)
        chain.die = die_at(die);
    return chain;
}

static bool follow_link(struct origin_chain *chain, struct worker *worker)
{
    const struct die_ref from = chain->at;
    const struct value link = chain->stops_here    ? (struct value){}
                              : chain->origin.form ? chain->origin
                                                   : chain->specification;
    chain->origin = chain->specification = (struct value){};
    if (die_failed(&chain->die))
        return unit_damaged(from.unit, from.offset, "bad DIE");
    if (!die_follow(from.unit, link, &chain->at, worker))
        return false;
    if (!chain->at.unit)
        return true;
    chain->die = die_at(chain->at);
    return ++chain->links <= DIE_MAX_LINKS ||
           unit_damaged(chain->at.unit, chain->at.offset, "cycle of references");
}

bool origin_chain_next(struct origin_chain *chain, struct attribute *attribute,
                       struct worker *worker)
{
    while (chain->at.unit && !chain->is_damaged) {
        if (!die_next(&chain->die, attribute))
            chain->is_damaged = !follow_link(chain, worker);
        else if (attribute->name == DW_AT_abstract_origin)
            chain->origin = attribute->value;
        else if (attribute->name == DW_AT_specification)
            chain->specification = attribute->value;
        else
            return true;
    }
    return false;
}
