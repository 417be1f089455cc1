#include "dwarf/line_program.h"

enum { MAX_LENGTH_SIZE = 12, LNCT_LLVM_SOURCE = 0x2001 };

/* What DWARF 5 would say to describe the tables of the earlier versions. */
static const struct attribute_spec old_columns[] = {
    {.name = DW_LNCT_path, .form = DW_FORM_string, .storage = STORAGE_STRING},
    {.name = DW_LNCT_directory_index, .form = DW_FORM_udata, .storage = STORAGE_ULEB},
    {.name = DW_LNCT_timestamp, .form = DW_FORM_udata, .storage = STORAGE_ULEB},
    {.name = DW_LNCT_size, .form = DW_FORM_udata, .storage = STORAGE_ULEB},
};

struct entry {
    struct value path;
    uint64_t directory;
    const uint8_t *md5;
    struct value contents;
};

HOT_INLINE struct entry read_entry(const struct entry_table *table, struct cursor *cursor,
                                   struct encoding encoding)
{
    struct entry entry = {};
    for (size_t i = 0; i < table->column_count; i++) {
        const uint8_t *start = cursor->next;
        const struct value value = value_read(cursor, &table->columns[i], encoding);
        if (table->columns[i].name == DW_LNCT_path)
            entry.path = value;
        else if (table->columns[i].name == DW_LNCT_directory_index)
            entry.directory = value.number;
        else if (table->columns[i].name == DW_LNCT_MD5 && cursor->next - start == MD5_SIZE)
            entry.md5 = start;
        else if (table->columns[i].name == LNCT_LLVM_SOURCE)
            entry.contents = value;
    }
    return entry;
}

/* Returns the number of entries that the table says it has. */
static uint64_t read_columns(struct entry_table *table, struct cursor *cursor,
                             struct encoding encoding, struct arena *arena)
{
    table->column_count = cursor_u8(cursor);
    struct attribute_spec *columns = ARENA_ARRAY(arena, struct attribute_spec, table->column_count);
    for (size_t i = 0; i < table->column_count; i++)
        attribute_spec_read(&columns[i], cursor, encoding);
    table->columns = columns;
    const uint64_t count = cursor_uleb(cursor);
    if (count > cursor_left(cursor))
        cursor_fail(cursor);
    return count;
}

static struct entry_table read_table(struct cursor *header, size_t old_column_count,
                                     struct encoding encoding, struct arena *home,
                                     struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    struct entry_table table = {.columns = old_columns, .column_count = old_column_count};
    VECTOR(const uint8_t *) entries = {};
    const bool counted = encoding.version >= 5;
    const uint64_t count = counted ? read_columns(&table, header, encoding, home) : UINT64_MAX;
    if (!counted)
        VECTOR_PUSH(scratch, &entries, nullptr);

    struct cursor cursor = *header;
    while (entries.count < count && !cursor.failed) {
        struct cursor peek = cursor;
        if (!counted && cursor_u8(&peek) == 0) {
            cursor = peek;
            break;
        }
        VECTOR_PUSH(scratch, &entries, cursor.next);
        read_entry(&table, &cursor, encoding);
    }
    *header = cursor;
    table.entries = VECTOR_COPY(home, &entries);
    table.count = entries.count;
    return table;
}

static struct entry entry_at(const struct line_program *program, const struct entry_table *table,
                             uint64_t index)
{
    if (index >= table->count || !table->entries[index])
        return (struct entry){};
    struct cursor cursor = {table->entries[index], program->opcodes.end,
                            program->opcodes.big_endian, false};
    return read_entry(table, &cursor, program->encoding);
}

static bool find_directory(const struct line_program *program, uint64_t index, const char **path,
                           struct arena *arena)
{
    if (index == 0 && program->encoding.version < 5) {
        *path = program->unit->directory;
        return true;
    }
    if (index >= program->directories.count)
        return file_damaged(program->unit->file, SECTION_LINE, program->unit->stmt_list.number,
                            "bad directory index");
    return unit_string(program->unit, entry_at(program, &program->directories, index).path, path,
                       arena);
}

static struct cursor program_bytes(const struct unit *unit, struct encoding *encoding)
{
    struct sections *sections = unit->file->sections;
    const uint64_t offset = unit->stmt_list.number;
    struct cursor cursor = sections_read(sections, SECTION_LINE, offset, MAX_LENGTH_SIZE);
    const uint8_t *start = cursor.next;
    const uint64_t length = initial_length_read(&cursor, encoding);
    cursor =
        sections_read(sections, SECTION_LINE, offset + (uint64_t)(cursor.next - start), length);
    return cursor_split(&cursor, length);
}

static bool read_header(struct line_program *program, struct worker *worker)
{
    struct encoding *encoding = &program->encoding;
    struct cursor cursor = program_bytes(program->unit, encoding);
    const uint16_t version = cursor_u16(&cursor);
    encoding->version = (uint8_t)version;
    encoding->address_size = program->unit->encoding.address_size;
    if (version >= 5)
        cursor_skip(&cursor, 2); /* The sizes of an address and a segment. */
    struct cursor header = cursor_split(&cursor, cursor_unsigned(&cursor, encoding->offset_size));
    program->opcodes = cursor;

    program->instruction_size = cursor_u8(&header);
    program->operations_per_instruction = version >= 4 ? cursor_u8(&header) : 1;
    program->default_is_stmt = cursor_u8(&header);
    program->line_base = (int8_t)cursor_u8(&header);
    program->line_range = cursor_u8(&header);
    program->opcode_base = cursor_u8(&header);
    program->operand_counts = header.next;
    cursor_skip(&header, program->opcode_base - 1ULL);
    if (version < 2 || version > 5 || program->line_range == 0)
        return false;

    struct arena *home = file_arena(program->unit->file, worker);
    program->directories = read_table(&header, 1, *encoding, home, &worker->scratch);
    program->files = read_table(&header, countof(old_columns), *encoding, home, &worker->scratch);
    program->decoded = ARENA_ZEROS(home, typeof(*program->decoded), program->files.count);
    return !header.failed && (program->directories.count == 0 ||
                              find_directory(program, 0, &program->first_directory, home));
}

const struct line_program *line_program_of(struct unit *unit, struct worker *worker)
{
    unit = unit->skeleton;
    if (unit->program)
        return unit->program;
    LOCK_SCOPE(&unit->lock);
    if (!unit->program) {
        struct line_program *program =
            ARENA_NEW(file_arena(unit->file, worker), struct line_program, .unit = unit);
        if (unit->stmt_list.form && !read_header(program, worker)) {
            *program = (struct line_program){.unit = unit, .damaged = true};
            file_damaged(unit->file, SECTION_LINE, unit->stmt_list.number, "bad header");
        }
        unit->program = program;
    }
    return unit->program;
}

/* Before DWARF 5, the opcodes may add files to those of the header. Hardly any do, so they are
 * sought only when a file is asked for that the header lacks. */
static struct line_program *add_defined_files(const struct line_program *program,
                                              struct arena *home)
{
    VECTOR(const uint8_t *) entries = {program->files.entries, program->files.count,
                                       program->files.count};
    for (struct cursor cursor = program->opcodes; cursor_left(&cursor);) {
        const uint8_t opcode = cursor_u8(&cursor);
        if (opcode == 0) {
            struct cursor operands = cursor_split(&cursor, cursor_uleb(&cursor));
            if (cursor_u8(&operands) == DW_LNE_define_file)
                VECTOR_PUSH(home, &entries, operands.next);
        } else if (opcode < program->opcode_base && opcode == DW_LNS_fixed_advance_pc) {
            cursor_u16(&cursor);
        } else if (opcode < program->opcode_base) {
            for (uint8_t left = program->operand_counts[opcode - 1]; left > 0; left--)
                cursor_uleb(&cursor);
        }
    }
    struct line_program *whole = arena_copy(home, program, sizeof *program);
    whole->files.entries = entries.items;
    whole->files.count = entries.count;
    whole->decoded = ARENA_ZEROS(home, typeof(*whole->decoded), entries.count);
    return whole;
}

static const struct line_program *program_with_file(struct unit *unit, uint64_t index,
                                                    struct worker *worker)
{
    const struct line_program *program = line_program_of(unit, worker);
    if (index < program->files.count || program->encoding.version >= 5)
        return program;
    unit = unit->skeleton;
    LOCK_SCOPE(&unit->lock);
    if (!unit->program_with_defined_files)
        unit->program_with_defined_files =
            add_defined_files(program, file_arena(unit->file, worker));
    return unit->program_with_defined_files;
}

bool line_program_file(struct unit *unit, uint64_t index, struct source_file **file,
                       struct worker *worker)
{
    const struct line_program *program = program_with_file(unit, index, worker);
    *file = line_program_decoded_file(program, index);
    if (*file)
        return true;
    const struct entry entry = entry_at(program, &program->files, index);
    if (!entry.path.form)
        return !program->damaged;

    /* Two threads may both decode an entry. The first result counts. */
    struct arena *arena = file_arena(unit->file, worker);
    struct source_file *decoded =
        ARENA_NEW(arena, struct source_file, .first_directory = program->first_directory,
                  .unit_directory = program->unit->directory, entry.md5);
    if (!unit_string(program->unit, entry.path, &decoded->name, arena) ||
        !find_directory(program, entry.directory, &decoded->directory, arena) ||
        (entry.contents.form &&
         !unit_string(program->unit, entry.contents, &decoded->contents, arena)))
        return false;
    if (decoded->name && atomic_compare_exchange_strong(&program->decoded[index], file, decoded))
        *file = decoded;
    return true;
}
