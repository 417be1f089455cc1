/* usage: skim FILE <ADDRESSES
 *
 * Prints the seconds that one thread needs just to pass over the units that hold the
 * addresses: their top-level DIEs and their line programs, with no ranges, names or output. */
#include "base/clock.h"
#include "dwarf/line_skim.h"
#include "dwarf/plan.h"
#include "dwarf/root.h"
#include "elf/sections_find.h"

#include <stdio.h>

static bool skim_dies(const struct unit *unit)
{
    struct cursor cursor = unit_cursor(unit, unit->root);
    while (cursor_left(&cursor)) {
        cursor_prefetch(&cursor);
        const uint64_t code = cursor_uleb(&cursor);
        if (code == 0)
            continue;
        const struct abbrev *abbrev = abbrev_find(unit->abbrevs, code);
        if (!abbrev)
            return false;
        const uint64_t sibling = abbrev_pass(abbrev, unit->encoding, &cursor, &(struct extent){});
        if (sibling && abbrev->role != ROLE_NAMESPACE)
            unit_jump(unit, &cursor, sibling);
    }
    return !cursor.failed;
}

static bool skim_lines(struct unit *unit, struct worker *worker)
{
    const struct line_program *program = line_program_of(unit, worker);
    if (!program->opcodes.next)
        return !program->damaged;
    const struct line_skimmer *skimmer = line_skimmer_for(program, file_arena(unit->file, worker));
    struct line_machine machine = line_machine_start(program);
    while (line_machine_step(&machine))
        if (!(machine.row.flags & ROW_END_SEQUENCE))
            line_skim(skimmer, &machine);
    return !machine.cursor.failed;
}

int main(int argc, char **argv)
{
    struct image image;
    if (argc != 2 || image_open(&image, argv[1]))
        return EXIT_FAILURE;
    struct worker *worker = pool_create(1);
    const struct shared_arena memory = shared_arena_create(worker->pool);
    struct arena *arena = shared_arena_part(&memory, worker);

    VECTOR(struct pair) given = {};
    for (char line[64]; fgets(line, sizeof line, stdin);)
        VECTOR_PUSH(arena, &given, (struct pair){strtoull(line, nullptr, 16), 0});
    sort_pairs(given.items, given.count, &worker->scratch);
    VECTOR(uint64_t) addresses = {};
    for (size_t i = 0; i < given.count; i++)
        if (i == 0 || given.items[i].key != given.items[i - 1].key)
            VECTOR_PUSH(arena, &addresses, given.items[i].key);

    struct file_owner owner = {&memory, .is_damage_claimed = ATOMIC_FLAG_INIT};
    struct unit_map map = {.file = file_create(sections_of(&image, false, arena), &owner, arena),
                           .code = {.low = 1, .high = UINT64_MAX}};
    struct plan plan;
    plan_init(&plan, &map, addresses.items, addresses.count, true, arena);
    plan_start(&plan, worker);
    double seconds = 0;
    span_vector spans = {};
    for (struct unit *unit; (unit = plan_next(&plan, &spans, worker)); spans.count = 0) {
        const double start = clock_seconds();
        if (spans.count &&
            !(unit_open(unit, worker) && skim_dies(unit) && skim_lines(unit, worker)))
            return EXIT_FAILURE;
        seconds += clock_seconds() - start;
    }
    printf("%f\n", seconds);
    return EXIT_SUCCESS;
}
