#include "input/perf/held_lines.h"

static void move(struct perf_line *line, struct arena *arena)
{
    const struct text raw = arena_text(arena, line->raw);
    line->text.data = raw.data + (line->text.data - line->raw.data);
    line->raw = raw;
    line->digest = nullptr;
}

void held_lines_keep(struct held_lines *held)
{
    for (; held->copied < held->all.count; held->copied++)
        move(&held->all.items[held->copied], &held->copies);
}

size_t held_lines_release(struct held_lines *held, struct arena *arena)
{
    for (size_t i = 0; i < held->copied; i++)
        move(&held->all.items[i], arena);
    if (held->copied)
        arena_clear(&held->copies);
    const size_t count = held->all.count;
    held->all.count = held->size = held->copied = 0;
    return count;
}
