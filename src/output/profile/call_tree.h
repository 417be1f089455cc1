/* The stacks of a profile, merged from the root for as far as they agree. */
#pragma once

#include "output/profile/profile.h"

struct call_node {
    uint64_t weight; /* Its own, and that of all below it. */
    uint32_t depth;
    uint32_t frame; /* Of those that it stands for, which differ in their lines, the heaviest. */
};

typedef VECTOR(struct call_node) call_tree;

/* Each node comes before its children, which are in the order of their names. The first is the
 * root, whose frame is 0, and its children are any commands. If it is BY_LINE, each line is a node
 * of its own. */
call_tree call_tree_of(const struct profile *profile, bool by_line, struct arena *arena);
