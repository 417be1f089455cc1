/* The header of a unit's line program, and its table of source files.
 * Any thread may call these functions. */
#pragma once

#include "dwarf/unit.h"
#include "frame/frame.h"

/* The directories or the files. An entry is decoded only when it is printed. */
struct entry_table {
    const struct attribute_spec *columns;
    size_t column_count;
    const uint8_t **entries; /* The first is null before DWARF 5, which counts from 1. */
    size_t count;
};

struct line_program {
    const struct unit *unit;
    bool damaged;
    struct encoding encoding;
    struct cursor opcodes;
    const uint8_t *operand_counts; /* From opcode 1. */
    uint8_t instruction_size, operations_per_instruction;
    uint8_t opcode_base, line_range;
    int8_t line_base;
    bool default_is_stmt;

    struct entry_table directories, files;
    const char *first_directory;
    _Atomic(struct source_file *) *decoded; /* One for each file. */
};

/* The program of UNIT, whose root has been read; an empty one if it has none. */
const struct line_program *line_program_of(struct unit *unit, struct worker *worker);

/* File number INDEX, if line_program_file has found it before; else null. */
static inline struct source_file *line_program_decoded_file(const struct line_program *program,
                                                            uint64_t index)
{
    return index < program->files.count ? program->decoded[index] : nullptr;
}

/* Finds file number INDEX of UNIT, or null if there is none. Returns false on damage. */
bool line_program_file(struct unit *unit, uint64_t index, struct source_file **file,
                       struct worker *worker);
