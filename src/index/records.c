#include "index/records.h"

/* Another thread may have been quicker. */
static void *publish(struct row_ref row, void *own)
{
    void *other = nullptr;
    return atomic_compare_exchange_strong(row.made, &other, own) ? own : other;
}

struct source_file *record_file(struct reading *reading, uint64_t number)
{
    const struct row_ref row = table_row(reading, PART_FILES, number);
    if (!row.cells || *row.made)
        return row.cells ? *row.made : nullptr;
    const uint64_t traits = row.cells[FILE_TRAITS].number;
    const char *folder = traits & HAS_FOLDER ? row.cells[FILE_FOLDER].string : nullptr;
    const char *first = traits & HAS_FIRST_FOLDER ? row.cells[FILE_FIRST_FOLDER].string : nullptr;
    return publish(row, ARENA_NEW(reading->arena, struct source_file, nullptr,
                                  row.cells[FILE_NAME].string, folder,
                                  traits & FOLDER_IS_FIRST ? folder : first,
                                  .unit_directory = traits & HAS_UNIT_FOLDER
                                                        ? row.cells[FILE_UNIT_FOLDER].string
                                                        : nullptr));
}

/* The index has a qualified name wherever a run might want one, and this is whether this
 * one does. */
static bool goes_by_qualified_name(const struct reading *reading, const union cell *cells)
{
    if (!*cells[FUNCTION_QUALIFIED].string)
        return false;
    if (!(cells[FUNCTION_TRAITS].number & HAS_LINKAGE_NAME))
        return reading->wording.qualifies_plain_names;
    ARENA_SCOPE(&reading->worker->scratch);
    return reading->wording.demangling != DEMANGLE_NONE &&
           !demangle(&(struct buffer){.arena = &reading->worker->scratch},
                     cells[FUNCTION_NAME].string, reading->wording.demangling);
}

const struct function *record_function(struct reading *reading, uint64_t number)
{
    const struct row_ref row = table_row(reading, PART_FUNCTIONS, number);
    if (!row.cells || *row.made)
        return row.cells ? *row.made : nullptr;
    const uint64_t traits = row.cells[FUNCTION_TRAITS].number,
                   file = row.cells[FUNCTION_FILE].number;
    const char *text = row.cells[FUNCTION_NAME].string;
    struct function function = {.has_linkage_name = traits & HAS_LINKAGE_NAME && traits & HAS_NAME,
                                .is_mangled_language = traits & IS_MANGLED_LANGUAGE,
                                .is_qualified = goes_by_qualified_name(reading, row.cells),
                                .declaration.line = (uint32_t)row.cells[FUNCTION_LINE].number};
    if (file && !(function.declaration.file = record_file(reading, file - 1)))
        return nullptr;
    if (traits & HAS_PLAIN_NAME && reading->detail >= DETAIL_DECLARATIONS) {
        const union cell *plain = traits & NAME_IS_PLAIN
                                      ? &row.cells[FUNCTION_NAME]
                                      : table_row(reading, PART_PLAIN_NAMES, number).cells;
        if (!plain)
            return nullptr;
        function.plain_name = ARENA_NEW(reading->arena, struct name, .text = plain->string);
    }
    if (traits & HAS_NAME)
        function.name = ARENA_NEW(
            reading->arena, struct name, text,
            .readable = function.is_qualified ? row.cells[FUNCTION_QUALIFIED].string : nullptr);
    return publish(row, arena_copy(reading->arena, &function, sizeof function));
}

static const char *name_at(struct reading *reading, uint64_t number)
{
    const union cell *cells = table_row(reading, PART_FUNCTIONS, number).cells;
    return cells ? cells[FUNCTION_NAME].string : nullptr;
}

static bool read_symbol(struct reading *reading, const union cell *cells, struct symbol *symbol)
{
    const uint64_t traits = cells[SYMBOL_TRAITS].number, file = cells[SYMBOL_FILE].number;
    *symbol = (struct symbol){cells[SYMBOL_ADDRESS].number,
                              cells[SYMBOL_SIZE].number,
                              {.text = name_at(reading, cells[SYMBOL_NAME].number)},
                              file ? name_at(reading, file - 1) : nullptr,
                              traits & 15,
                              traits >> STRENGTH_SHIFT & 3,
                              traits & SYMBOL_IS_LOCAL,
                              traits & SYMBOL_HAS_SECTION,
                              (uint8_t)(traits >> TAG_SHIFT)};
    return symbol->name.text && (symbol->file || !file);
}

struct symbol *record_symbol(struct reading *reading, uint64_t number)
{
    const struct row_ref row = table_row(reading, PART_SYMBOLS, number);
    if (!row.cells || *row.made)
        return row.cells ? *row.made : nullptr;
    struct symbol *symbol = ARENA_ARRAY(reading->arena, struct symbol, 1);
    return read_symbol(reading, row.cells, symbol) ? publish(row, symbol) : nullptr;
}

struct symbol_list records_read_symbols(struct reading *reading, enum part_kind kind)
{
    const size_t count = reading->tables->container->parts[kind].row_count;
    struct symbol *all = ARENA_ZEROS(reading->arena, struct symbol, count);
    for (size_t i = 0; i < count; i++) {
        const union cell *cells = table_row(reading, kind, i).cells;
        const uint64_t order = cells ? cells[SYMBOL_ORDER].number : count;
        if (order >= count || all[order].name.text || !read_symbol(reading, cells, &all[order])) {
            reading->has_failed = !tables_damaged(reading->tables, kind, 0);
            return (struct symbol_list){all, 0};
        }
    }
    return (struct symbol_list){all, count};
}

struct variables records_read_variables(struct reading *reading)
{
    const size_t count = reading->tables->container->parts[PART_VARIABLES].row_count;
    struct variable *all = ARENA_ARRAY(reading->arena, struct variable, count);
    for (size_t i = 0; i < count && !reading->has_failed; i++) {
        const union cell *cells = table_row(reading, PART_VARIABLES, i).cells;
        if (cells)
            all[i] = (struct variable){cells[VARIABLE_ADDRESS].number,
                                       {record_file(reading, cells[VARIABLE_FILE].number),
                                        (uint32_t)cells[VARIABLE_LINE].number, 0}};
    }
    return (struct variables){all, reading->has_failed ? 0 : count};
}
