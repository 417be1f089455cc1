#include "dwarf/unit_code.h"

#include "dwarf/lines.h"
#include "dwarf/root.h"
#include "dwarf/unit_list.h"

/* Units that share a line program come together. Then all but the last leave it to the others. */
static bool shares_lines_with_next(const struct unit *unit, struct worker *worker)
{
    struct unit *next = unit_at(unit->file, unit->end, worker);
    return next && next->root < next->end && unit_read_root(next, worker) &&
           next->tag != DW_TAG_partial_unit && !unit_is_type(next) && next->stmt_list.form &&
           next->stmt_list.number == unit->stmt_list.number;
}

bool unit_collect_code(struct range_collector *collector, struct unit *unit, struct worker *worker)
{
    if (!unit_may_have_code(unit))
        return true;
    if (!unit_read_root(unit, worker))
        return false;
    if (unit_has_extent(unit))
        return ranges_collect(collector, unit, &unit->extent, unit->offset);
    return unit->tag == DW_TAG_partial_unit || !unit->stmt_list.form ||
           shares_lines_with_next(unit, worker) ||
           lines_collect_ranges(collector, unit, unit->offset, worker);
}
