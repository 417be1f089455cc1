#include "output/profile/call_tree.h"

#include <sys/param.h>

/* A stack, from the root. */
struct path {
    const uint32_t *frames;
    uint32_t depth;
    uint32_t shared; /* So many of its frames are those of the path before it. */
    uint64_t weight;
};

struct ranking {
    const struct profile *profile;
    bool by_line;
};

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_strings(const struct profile *profile, uint32_t a, uint32_t b)
{
    return a == b ? 0 : strcmp(profile_string(profile, a).data, profile_string(profile, b).data);
}

static int compare_frames(const void *a, const void *b, void *context)
{
    const struct ranking *ranking = context;
    const struct profile *profile = ranking->profile;
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    const struct profile_frame *one = profile_frame(profile, first),
                               *other = profile_frame(profile, second);
    const struct profile_function *own = profile_function_of(profile, first),
                                  *others = profile_function_of(profile, second);
    const int order = compare_strings(profile, own->name, others->name)
                          ?: compare_numbers(2 * own->kind + one->is_inlined,
                                             2 * others->kind + other->is_inlined);
    return order || !ranking->by_line ? order : compare_strings(profile, one->file, other->file) ?: compare_numbers(one->line, other->line);
}

/* The place of each frame in the order of siblings. Those that are to be merged have the same. */
static uint32_t *rank_frames(struct ranking ranking, struct arena *arena)
{
    const size_t count = ranking.profile->frames.keys.count;
    uint32_t *sorted = ARENA_ARRAY(arena, uint32_t, count),
             *ranks = ARENA_ZEROS(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = i;
    qsort_r(sorted, count, sizeof *sorted, compare_frames, &ranking);
    for (size_t i = 1; i < count; i++)
        ranks[sorted[i]] =
            ranks[sorted[i - 1]] + (compare_frames(&sorted[i - 1], &sorted[i], &ranking) != 0);
    return ranks;
}

static uint32_t shared_depth(const struct path *a, const struct path *b, const uint32_t *ranks)
{
    uint32_t depth = 0;
    while (depth < MIN(a->depth, b->depth) && ranks[a->frames[depth]] == ranks[b->frames[depth]])
        depth++;
    return depth;
}

static int compare_paths(const void *a, const void *b, void *context)
{
    const struct path *one = a, *other = b;
    const uint32_t *ranks = context, at = shared_depth(one, other, ranks);
    /* What a function spends by itself comes after its children. */
    return at == MIN(one->depth, other->depth)
               ? compare_numbers(other->depth, one->depth)
               : compare_numbers(ranks[one->frames[at]], ranks[other->frames[at]]);
}

/* The node at DEPTH of the FIRST path and of those that share it. WEIGHTS has a zero for each
 * frame, before and after. */
static struct call_node node_at(const struct path *first, const struct path *end, uint32_t depth,
                                uint64_t *weights)
{
    struct call_node node = {.depth = depth, first->frames[depth]};
    const struct path *path = first;
    for (; path == first || (path < end && path->shared > depth); path++) {
        const uint32_t frame = path->frames[depth];
        node.weight += path->weight;
        weights[frame] += path->weight;
        node.frame = weights[frame] > weights[node.frame] ? frame : node.frame;
    }
    while (path-- > first)
        weights[path->frames[depth]] = 0;
    return node;
}

call_tree call_tree_of(const struct profile *profile, bool by_line, struct arena *arena)
{
    struct path *paths = ARENA_ARRAY(arena, struct path, profile->sums.count), *end = paths;
    for (struct stack_walk walk = {profile, .arena = arena}; profile_next_stack(&walk);) {
        /* The root has no frame, and the command may have one. */
        const uint32_t above = 1 + (walk.command != 0), depth = above + (uint32_t)walk.frames.count;
        uint32_t *frames = ARENA_ZEROS(arena, uint32_t, depth);
        frames[above - 1] = walk.command;
        for (size_t i = 0; i < walk.frames.count; i++)
            frames[above + i] = walk.frames.items[i];
        *end++ = (struct path){frames, depth, 0, walk.weight};
    }

    uint32_t *ranks = rank_frames((struct ranking){profile, by_line}, arena);
    qsort_r(paths, (size_t)(end - paths), sizeof *paths, compare_paths, ranks);
    size_t node_count = 0;
    for (struct path *path = paths; path < end; path++) {
        path->shared = path > paths ? shared_depth(path - 1, path, ranks) : 0;
        node_count += path->depth - path->shared;
    }

    call_tree tree = {ARENA_ARRAY(arena, struct call_node, node_count), 0, node_count};
    uint64_t *weights = ARENA_ZEROS(arena, uint64_t, profile->frames.keys.count);
    for (const struct path *path = paths; path < end; path++)
        for (uint32_t depth = path->shared; depth < path->depth; depth++)
            tree.items[tree.count++] = node_at(path, end, depth, weights);
    return tree;
}
