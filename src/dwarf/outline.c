#include "dwarf/outline.h"

static constexpr uint32_t NO_PARENT = UINT32_MAX;

/* A DIE with children. */
struct node {
    uint64_t offset, end;
    uint32_t parent;
    bool is_closed; /* It was jumped over. */
    struct outline *inside;
};

/* What is below one DIE, in the order of the file. */
struct outline {
    VECTOR(struct node) nodes;
};

/* Whether a DIE can be asked about, so that the node that it is in has to be kept. */
static bool is_wanted(const struct abbrev *abbrev)
{
    return abbrev->has_children || abbrev->role == ROLE_DECLARATION ||
           abbrev->role == ROLE_FUNCTION;
}

static struct outline *read_outline(struct die_ref top, struct arena *memory)
{
    struct outline *outline = ARENA_ZEROS(memory, struct outline, 1);
    const struct unit *unit = top.unit;
    const struct abbrev_table table = *unit->abbrevs;
    struct cursor cursor = unit_cursor(unit, top.offset);
    struct extent extent;
    uint32_t open = NO_PARENT;
    bool is_bare = false; /* Nothing in the open node is wanted so far. */
    while (cursor_left(&cursor)) {
        const uint64_t offset = unit_offset_of(unit, &cursor);
        const uint64_t code = cursor_uleb(&cursor);
        const struct abbrev *abbrev = code ? abbrev_find(&table, code) : nullptr;
        if (!abbrev && (code || open == NO_PARENT))
            break;
        if (!abbrev) {
            outline->nodes.items[open].end = offset;
            open = outline->nodes.items[open].parent;
            outline->nodes.count -= is_bare;
            is_bare = false;
            continue;
        }
        const uint64_t sibling = abbrev_pass(abbrev, table.encoding, &cursor, &extent);
        is_bare &= !is_wanted(abbrev);
        if (!abbrev->has_children || offset == top.offset)
            continue;
        const bool jumps = sibling && unit_jump(unit, &cursor, sibling);
        VECTOR_PUSH(memory, &outline->nodes,
                    (struct node){offset, jumps ? unit->offset + sibling : unit->end, open, jumps,
                                  nullptr});
        open = jumps ? open : (uint32_t)outline->nodes.count - 1;
        is_bare = !jumps;
    }
    return outline;
}

/* The innermost node that OFFSET is below, or null. */
static struct node *find_node(const struct outline *outline, uint64_t offset)
{
    struct node *nodes = outline->nodes.items;
    uint32_t at = (uint32_t)COUNT_BELOW(nodes, outline->nodes.count, offset) - 1;
    while (at != NO_PARENT && nodes[at].end <= offset)
        at = nodes[at].parent;
    return at == NO_PARENT ? nullptr : &nodes[at];
}

struct die_ref outline_parent(struct outlines *outlines, struct die_ref die, struct arena *memory)
{
    const uintptr_t key = (uintptr_t)die.unit;
    const struct outline *outline =
        table_find(&outlines->by_unit, key)
            ?: table_add(&outlines->by_unit, key,
                         read_outline((struct die_ref){die.unit, die.unit->root}, memory), memory);
    struct die_ref parent = {};
    for (struct node *node; outline && (node = find_node(outline, die.offset));
         outline = node->inside) {
        parent = (struct die_ref){die.unit, node->offset};
        if (node->is_closed && !node->inside)
            node->inside = read_outline(parent, memory);
    }
    return parent;
}
