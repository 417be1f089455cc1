#include "filter/crash_scanner.h"

#include "base/buffer.h"
#include "base/report.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MAX_GROUPS = 16, MAX_STEPS = 200 * 1000 };

struct compiled {
    pcre2_code *code; /* NULL until a line has the row's clue. */
    uint32_t group_count;
    uint8_t field_of_group[MAX_GROUPS];
};

struct crash_scanner {
    struct arena *arena;
    struct compiled *rows;
    pcre2_match_data *data;
    pcre2_match_context *limits;
};

struct crash_scanner *crash_scanner_create(struct arena *arena)
{
    struct crash_scanner *scanner = ARENA_NEW(
        arena, struct crash_scanner, arena, ARENA_ZEROS(arena, struct compiled, crash_format_count),
        pcre2_match_data_create(MAX_GROUPS, NULL), pcre2_match_context_create(NULL));
    if (!scanner->data || !scanner->limits)
        report_fatal("out of memory");
    pcre2_set_match_limit(scanner->limits, MAX_STEPS);
    return scanner;
}

static void name_groups(struct compiled *row)
{
    uint32_t entry_size = 0;
    PCRE2_SPTR entry = NULL;
    pcre2_pattern_info(row->code, PCRE2_INFO_NAMECOUNT, &row->group_count);
    pcre2_pattern_info(row->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(row->code, PCRE2_INFO_NAMETABLE, &entry);
    /* An entry is a group's number, in two bytes, and its name. */
    for (uint32_t i = 0; i < row->group_count; i++, entry += entry_size)
        for (enum crash_field field = 0; field < FIELD_COUNT; field++)
            if (strcmp((const char *)entry + 2, crash_field_names[field]) == 0)
                row->field_of_group[entry[1]] = (uint8_t)field;
}

static void compile(struct compiled *row, const char *pattern, struct arena *arena)
{
    struct buffer source = {.arena = arena};
    for (const char *next = pattern; *next; next++)
        buffer_add(&source, *next == ' ' ? TEXT("[ \\t]++") : (struct text){next, 1});
    int error = 0;
    row->code = pcre2_compile((PCRE2_SPTR)source.items, source.count,
                              PCRE2_CASELESS | PCRE2_DUPNAMES, &error, &(PCRE2_SIZE){0}, NULL);
    if (!row->code)
        report_fatal("cannot compile the pattern %s: error %d", pattern, error);
    pcre2_jit_compile(row->code, PCRE2_JIT_COMPLETE);
    name_groups(row);
}

bool crash_scanner_next(struct crash_scanner *scanner, size_t row, struct text line,
                        size_t *position, struct crash_match *match)
{
    const struct crash_format *format = &crash_formats[row];
    struct compiled *compiled = &scanner->rows[row];
    if (!text_find(text_after(line, *position), text_of(format->clue)))
        return false;
    if (!compiled->code)
        compile(compiled, format->pattern, scanner->arena);
    const int count = pcre2_match(compiled->code, (PCRE2_SPTR)line.data, line.size, *position, 0,
                                  scanner->data, scanner->limits);
    if (count <= 0)
        return false;

    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(scanner->data);
    *match = (struct crash_match){format, {line.data + bounds[0], bounds[1] - bounds[0]}, {{0}}};
    for (size_t group = 1; group < (size_t)count; group++)
        if (bounds[2 * group] != PCRE2_UNSET)
            match->fields[compiled->field_of_group[group]] =
                text_between(line.data + bounds[2 * group], line.data + bounds[2 * group + 1]);
    *position = bounds[1];
    return true;
}

uint64_t crash_match_hex(const struct crash_match *match, enum crash_field field)
{
    uint64_t value = 0;
    return text_to_hex(match->fields[field], &value) ? value : 0;
}
