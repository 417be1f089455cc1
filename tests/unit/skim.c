/* Skimming a random line program must leave the machine where stepping through it does. */
#include "dwarf/line_skim.h"
#include "random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { PROGRAMS = 2000, PROGRAM_SIZE = 2000, LONGEST_OPCODE = 9 };

/* A LEB128 number, mostly of one byte. */
static size_t write_number(uint8_t *bytes, uint64_t *random)
{
    size_t size = 0;
    while (size < 5 && random_below(random, 5) == 0)
        bytes[size++] = (uint8_t)(0x80 + random_below(random, 0x80));
    bytes[size++] = (uint8_t)random_below(random, 0x80);
    return size;
}

/* Mostly what compilers write, and now and then any byte at all. */
static size_t write_opcode(uint8_t *bytes, uint64_t *random)
{
    const uint64_t choice = random_below(random, 100);
    if (choice < 30) {
        bytes[0] = (uint8_t)(DW_LNS_advance_pc + random_below(random, 4));
        return 1 + write_number(bytes + 1, random);
    }
    if (choice < 36) {
        bytes[0] = 0;
        bytes[2] = choice < 35 ? DW_LNE_set_discriminator : DW_LNE_end_sequence;
        bytes[1] = (uint8_t)(1 + write_number(bytes + 3, random));
        return 2U + bytes[1];
    }
    bytes[0] = (uint8_t)(1 + random_below(random, choice < 55 ? DW_LNS_set_isa : UINT8_MAX));
    return 1;
}

static struct line_program random_program(const struct unit *unit, uint8_t *bytes, uint64_t *random)
{
    static const uint8_t operand_counts[UINT8_MAX] = {[13] = 1, [14] = 2};
    size_t size = 0;
    while (size + LONGEST_OPCODE < PROGRAM_SIZE)
        size += write_opcode(bytes + size, random);
    const bool is_odd = random_below(random, 8) == 0;
    return (struct line_program){
        .unit = unit,
        .opcodes = {bytes, bytes + size - random_below(random, 3), false, false},
        .operand_counts = operand_counts,
        .instruction_size = (uint8_t)(1 + random_below(random, 4)),
        .operations_per_instruction = (uint8_t)(1 + (is_odd ? random_below(random, 4) : 0)),
        .opcode_base = (uint8_t)(is_odd ? 1 + random_below(random, 20) : 13),
        .line_range = (uint8_t)(is_odd ? 1 + random_below(random, 20) : 14),
        .line_base = (int8_t)(is_odd ? -(int8_t)random_below(random, 100) : -5),
        .default_is_stmt = random_below(random, 2)};
}

static void assert_rows_equal(const struct row *a, const struct row *b)
{
    assert_int_equal(a->address, b->address);
    assert_int_equal(a->operation, b->operation);
    assert_int_equal(a->file, b->file);
    assert_int_equal(a->line, b->line);
    assert_int_equal(a->column, b->column);
    assert_int_equal(a->discriminator, b->discriminator);
    assert_int_equal(a->flags, b->flags);
    assert_int_equal(a->isa, b->isa);
}

static void skimming_agrees_with_stepping(void **)
{
    struct arena arena = {};
    const struct unit unit = {.file = file_create(nullptr, nullptr, &arena)};
    uint64_t random = 1;
    size_t stepped = 0, skimmed = 0;
    for (size_t i = 0; i < PROGRAMS; i++) {
        uint8_t bytes[PROGRAM_SIZE];
        const struct line_program program = random_program(&unit, bytes, &random);
        const struct line_skimmer *skimmer = line_skimmer_for(&program, &arena);
        struct line_machine quick = line_machine_start(&program), plain = quick;
        for (; line_machine_step(&quick); stepped++) {
            assert_true(line_machine_step(&plain));
            assert_rows_equal(&quick.row, &plain.row);
            if (!(quick.row.flags & ROW_END_SEQUENCE))
                line_skim(skimmer, &quick);
            for (; plain.cursor.next < quick.cursor.next; skimmed++)
                assert_true(line_machine_step(&plain) && !(plain.row.flags & ROW_END_SEQUENCE));
            assert_ptr_equal(quick.cursor.next, plain.cursor.next);
            assert_int_equal(quick.row.address, plain.row.address);
        }
        assert_false(line_machine_step(&plain));
        assert_int_equal(quick.cursor.failed, plain.cursor.failed);
    }
    assert_true(stepped > PROGRAMS && skimmed > 2 * stepped);
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(skimming_agrees_with_stepping)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
