/* The state machine that turns a line program into rows. */
#pragma once

#include "dwarf/line_program.h"

struct row {
    uint64_t address;
    uint32_t file, line, column, discriminator;
    uint8_t flags, isa, operation;
};

struct line_machine {
    struct row row;
    struct cursor cursor;
    const struct line_program *program;
    uint32_t range_inverse; /* Divides a special opcode by line_range, exactly. */
};

/* A machine just after it made ROW, with its next opcode at NEXT. */
HOT_INLINE struct line_machine line_machine_resume(const struct line_program *program,
                                                   struct row row, const uint8_t *next)
{
    return (struct line_machine){row,
                                 {next, program->opcodes.end, program->opcodes.big_endian, false},
                                 program,
                                 (1U << 16) / program->line_range + 1};
}

HOT_INLINE struct line_machine line_machine_start(const struct line_program *program)
{
    return line_machine_resume(program, (struct row){.flags = ROW_END_SEQUENCE},
                               program->opcodes.next);
}

HOT_INLINE void line_machine_advance(struct line_machine *machine, uint64_t operations)
{
    const struct line_program *program = machine->program;
    if (__builtin_expect(program->operations_per_instruction > 1, false)) {
        operations += machine->row.operation;
        machine->row.operation = (uint8_t)(operations % program->operations_per_instruction);
        operations /= program->operations_per_instruction;
    }
    machine->row.address += operations * program->instruction_size;
}

/* How far a special opcode moves the address and the line. */
struct special {
    uint32_t operations, lines;
};

HOT_INLINE struct special line_machine_decode(const struct line_machine *machine, uint32_t opcode)
{
    const struct line_program *program = machine->program;
    const uint32_t adjusted = opcode - program->opcode_base;
    const uint32_t operations = adjusted * machine->range_inverse >> 16;
    return (struct special){operations, (uint32_t)program->line_base + adjusted -
                                            operations * program->line_range};
}

/* Runs an extended opcode. Returns whether it made a row. */
HOT_INLINE bool line_machine_extended(struct line_machine *machine)
{
    struct row *row = &machine->row;
    struct cursor operands = cursor_split(&machine->cursor, cursor_uleb(&machine->cursor));
    switch (cursor_u8(&operands)) {
    case DW_LNE_end_sequence:
        row->flags |= ROW_END_SEQUENCE;
        return true;
    case DW_LNE_set_address:
        row->address = cursor_unsigned(&operands, cursor_left(&operands));
        row->operation = 0;
        if (operands.failed)
            cursor_fail(&machine->cursor);
        return false;
    case DW_LNE_set_discriminator:
        row->discriminator = (uint32_t)cursor_uleb(&operands);
        return false;
    default:
        return false;
    }
}

/* Runs to the next row. Returns false at the end of the program, or on failure. */
HOT_INLINE bool line_machine_step(struct line_machine *machine)
{
    const struct line_program *program = machine->program;
    struct cursor *cursor = &machine->cursor;
    struct row *row = &machine->row;
    if (row->flags & ROW_END_SEQUENCE)
        *row =
            (struct row){.file = 1, .line = 1, .flags = program->default_is_stmt ? ROW_IS_STMT : 0};
    row->flags &= ROW_IS_STMT;
    row->discriminator = 0;

    while (cursor_left(cursor)) {
        const uint8_t opcode = cursor_u8(cursor);
        if (opcode >= program->opcode_base) {
            const struct special special = line_machine_decode(machine, opcode);
            line_machine_advance(machine, special.operations);
            row->line += special.lines;
            return true;
        }
        switch (opcode) {
        case 0:
            if (line_machine_extended(machine))
                return true;
            break;
        case DW_LNS_copy:
            return true;
        case DW_LNS_advance_pc:
            line_machine_advance(machine, cursor_uleb(cursor));
            break;
        case DW_LNS_advance_line:
            row->line += (uint32_t)cursor_sleb(cursor);
            break;
        case DW_LNS_set_file:
            row->file = (uint32_t)cursor_uleb(cursor);
            break;
        case DW_LNS_set_column:
            row->column = (uint32_t)cursor_uleb(cursor);
            break;
        case DW_LNS_negate_stmt:
            row->flags ^= ROW_IS_STMT;
            break;
        case DW_LNS_set_basic_block:
            row->flags |= ROW_BASIC_BLOCK;
            break;
        case DW_LNS_const_add_pc:
            line_machine_advance(machine, line_machine_decode(machine, UINT8_MAX).operations);
            break;
        case DW_LNS_fixed_advance_pc:
            row->address += cursor_u16(cursor);
            row->operation = 0;
            break;
        case DW_LNS_set_prologue_end:
            row->flags |= ROW_PROLOGUE_END;
            break;
        case DW_LNS_set_epilogue_begin:
            row->flags |= ROW_EPILOGUE_BEGIN;
            break;
        case DW_LNS_set_isa:
            row->isa = (uint8_t)cursor_uleb(cursor);
            break;
        default:
            for (uint8_t left = program->operand_counts[opcode - 1]; left > 0; left--)
                cursor_uleb(cursor);
        }
    }
    return false;
}
