#include "dwarf/line_skim.h"

#include <sys/param.h>

/* What the next byte is. */
enum state {
    AT_OPCODE,
    AT_ADVANCE,
    AT_LINES,
    AT_MORE_LINES,
    AT_OPERAND, /* Of a number that does not add up. */
    AT_EXTENDED_SIZE,
    AT_EXTENDED_OPCODE,
    AT_DISCRIMINATOR,
    STATE_COUNT
};

enum event { NOTHING, MAKES_ROW, SETS_FILE, SETS_COLUMN, IS_UNUSUAL };

/* Four sums in one word. None can overflow in SKIM_SIZE bytes. */
enum { BYTES = 0, NEGATIONS = 8, OPERATIONS = 16, LINES = 32 };

struct transition {
    enum state next;
    enum event event;
    uint32_t negations, operations, lines;
};

struct line_skimmer {
    /* For each input byte, the next state for all eight states, a byte apiece. State N is kept
     * as 8 * N, which is how far to shift the word to get its successor. So the word can be
     * loaded before the state is known, and a step costs one shift. */
    uint64_t next[256];
    uint64_t sums[256][STATE_COUNT];
    uint8_t events[256][STATE_COUNT];
};

static struct transition on_opcode(const struct line_program *program, uint8_t opcode)
{
    struct line_machine machine = line_machine_start(program);
    if (opcode >= program->opcode_base) {
        const struct special special = line_machine_decode(&machine, opcode);
        return (struct transition){AT_OPCODE, MAKES_ROW, 0, special.operations, special.lines};
    }
    switch (opcode) {
    case 0:
        return (struct transition){.next = AT_EXTENDED_SIZE};
    case DW_LNS_copy:
        return (struct transition){.event = MAKES_ROW};
    case DW_LNS_advance_pc:
        return (struct transition){.next = AT_ADVANCE};
    case DW_LNS_advance_line:
        return (struct transition){.next = AT_LINES};
    case DW_LNS_set_file:
        return (struct transition){.next = AT_OPERAND, .event = SETS_FILE};
    case DW_LNS_set_column:
        return (struct transition){.next = AT_OPERAND, .event = SETS_COLUMN};
    case DW_LNS_negate_stmt:
        return (struct transition){.negations = 1};
    case DW_LNS_const_add_pc:
        return (struct transition){.operations =
                                       line_machine_decode(&machine, UINT8_MAX).operations};
    case DW_LNS_set_prologue_end:
    case DW_LNS_set_epilogue_begin:
        return (struct transition){.next = AT_OPCODE};
    default:
        return (struct transition){.event = IS_UNUSUAL};
    }
}

static struct transition on_byte(const struct line_program *program, enum state state, uint8_t byte)
{
    const bool is_last = byte < 0x80;
    const uint32_t digit = byte & 0x7fU, signed_digit = digit - (digit & 0x40) * 2;
    const enum event if_long = is_last ? NOTHING : IS_UNUSUAL;
    switch (state) {
    case AT_OPCODE:
        return on_opcode(program, byte);
    case AT_ADVANCE:
        return (struct transition){.event = if_long, .operations = digit};
    case AT_LINES:
        return is_last ? (struct transition){.lines = signed_digit}
                       : (struct transition){.next = AT_MORE_LINES, .lines = digit};
    case AT_MORE_LINES:
        return (struct transition){.event = if_long, .lines = signed_digit << 7};
    case AT_OPERAND:
        return (struct transition){.next = is_last ? AT_OPCODE : AT_OPERAND};
    case AT_EXTENDED_SIZE:
        return (struct transition){.next = AT_EXTENDED_OPCODE,
                                   .event = byte == 2 ? NOTHING : IS_UNUSUAL};
    case AT_EXTENDED_OPCODE:
        return (struct transition){.next = AT_DISCRIMINATOR,
                                   .event =
                                       byte == DW_LNE_set_discriminator ? NOTHING : IS_UNUSUAL};
    default:
        return (struct transition){.next = AT_OPCODE};
    }
}

const struct line_skimmer *line_skimmer_for(const struct line_program *program, struct arena *arena)
{
    struct shared_table *skimmers = &program->unit->file->line_skimmers;
    const uint64_t key = (uint64_t)program->opcode_base << 16 | (uint64_t)program->line_range << 8 |
                         (uint8_t)program->line_base;
    struct line_skimmer *skimmer = shared_table_find(skimmers, key);
    if (skimmer)
        return skimmer;
    skimmer = ARENA_ZEROS(arena, struct line_skimmer, 1);
    for (uint32_t byte = 0; byte <= UINT8_MAX; byte++) {
        for (enum state state = 0; state < STATE_COUNT; state++) {
            const struct transition move = on_byte(program, state, (uint8_t)byte);
            skimmer->next[byte] |= (uint64_t)move.next * 8 << state * 8;
            skimmer->sums[byte][state] = 1 << BYTES | move.negations << NEGATIONS |
                                         move.operations << OPERATIONS |
                                         (uint64_t)move.lines << LINES;
            skimmer->events[byte][state] = (uint8_t)move.event;
        }
    }
    return shared_table_intern(skimmers, key, skimmer, arena);
}

/* Sets *FIELD from the operand that comes so many BYTES after CURSOR, unless that is none. */
HOT_INLINE void read_operand(uint32_t *field, struct cursor cursor, uint8_t bytes)
{
    if (bytes && cursor_skip(&cursor, bytes))
        *field = (uint32_t)cursor_uleb(&cursor);
}

void line_skim(const struct line_skimmer *skimmer, struct line_machine *machine)
{
    const uint8_t *bytes = machine->cursor.next;
    const size_t size = MIN(cursor_left(&machine->cursor), SKIM_SIZE);
    uint64_t sums_at_last[IS_UNUSUAL] = {};
    uint64_t sums = 0, shift = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i++) {
        const size_t state = (uint8_t)shift / 8;
        const uint8_t event = skimmer->events[bytes[i]][state];
        if (event == IS_UNUSUAL)
            break;
        sums += skimmer->sums[bytes[i]][state];
        sums_at_last[event] = sums;
        shift = skimmer->next[bytes[i]] >> shift % 64;
    }

    /* The low byte of the sums counts bytes, so it says where the last operand of each kind is.
     * One that comes after the last row is set early, which is no harm: only the address of
     * that row is to be known, and the machine reads the operand again on its way to the next. */
    read_operand(&machine->row.file, machine->cursor, (uint8_t)sums_at_last[SETS_FILE]);
    read_operand(&machine->row.column, machine->cursor, (uint8_t)sums_at_last[SETS_COLUMN]);
    sums = sums_at_last[MAKES_ROW];
    cursor_skip(&machine->cursor, (uint8_t)(sums >> BYTES));
    machine->row.flags ^= sums >> NEGATIONS & 1 ? ROW_IS_STMT : 0;
    line_machine_advance(machine, (uint16_t)(sums >> OPERATIONS));
    machine->row.line += (uint32_t)(sums >> LINES);
}
