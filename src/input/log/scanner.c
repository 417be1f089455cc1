#include "input/log/scanner.h"

#include "base/buffer.h"
#include "base/console.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>
#include <stdatomic.h>

enum { MAX_GROUPS = 16, MAX_STEPS = 200 * 1000 };

struct compiled {
    struct text clue;
    atomic_bool is_ready; /* The rest waits until a line has the clue. */
    pcre2_code *code;
    uint8_t field_of_group[MAX_GROUPS]; /* FIELD_COUNT for none. */
};

struct crash_scanner {
    struct compiled *rows;
    pcre2_match_context *limits;
    pthread_mutex_t compiling;
    /* For each byte, the rows whose clues may have it first, second and third. */
    uint64_t rows_with[3][256];
};

struct crash_scanner *crash_scanner_create(void)
{
    struct crash_scanner *scanner =
        MEMORY_NEW(struct crash_scanner, memory_zeros(crash_format_count * sizeof(struct compiled)),
                   pcre2_match_context_create(nullptr), .compiling = PTHREAD_MUTEX_INITIALIZER);
    if (!scanner->limits)
        fatal("out of memory");
    pcre2_set_match_limit(scanner->limits, MAX_STEPS);
    for (size_t row = 0; row < crash_format_count; row++) {
        const struct text clue = scanner->rows[row].clue = text_of(crash_formats[row].clue);
        for (size_t at = 0; at < countof(scanner->rows_with); at++)
            for (size_t byte = 0; byte <= UINT8_MAX; byte++)
                if (at >= clue.size || (uint8_t)clue.data[at] == tolower((int)byte))
                    scanner->rows_with[at][byte] |= 1ULL << row;
    }
    return scanner;
}

static void name_groups(struct compiled *row)
{
    uint32_t count = 0, entry_size = 0;
    PCRE2_SPTR entry = nullptr;
    pcre2_pattern_info(row->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(row->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(row->code, PCRE2_INFO_NAMETABLE, &entry);
    memset(row->field_of_group, FIELD_COUNT, sizeof row->field_of_group);
    /* An entry is a group's number, in two bytes, and its name. */
    for (uint32_t i = 0; i < count; i++, entry += entry_size)
        for (enum crash_field field = 0; field < FIELD_COUNT; field++)
            if (strcmp((const char *)entry + 2, crash_field_names[field]) == 0)
                row->field_of_group[entry[1]] = (uint8_t)field;
}

static void compile(struct crash_scanner *scanner, struct compiled *row, const char *pattern,
                    struct arena *arena)
{
    LOCK_SCOPE(&scanner->compiling);
    if (row->is_ready)
        return;
    struct buffer source = {.arena = arena};
    for (const char *next = pattern; *next; next++)
        buffer_add(&source, *next == ' ' ? TEXT("[ \\t]++") : (struct text){next, 1});
    int error = 0;
    row->code = pcre2_compile((PCRE2_SPTR)source.items, source.count,
                              PCRE2_CASELESS | PCRE2_DUPNAMES | PCRE2_NO_AUTO_CAPTURE, &error,
                              &(PCRE2_SIZE){}, nullptr);
    uint32_t groups = 0;
    if (pcre2_pattern_info(row->code, PCRE2_INFO_CAPTURECOUNT, &groups) || groups >= MAX_GROUPS)
        fatal("cannot compile the pattern %s: error %d", pattern, error);
    pcre2_jit_compile(row->code, PCRE2_JIT_COMPLETE);
    name_groups(row);
    row->is_ready = true;
}

static bool has_clue(struct text text, struct text clue)
{
    for (size_t at = 0; at + clue.size <= text.size; at++)
        if ((text.data[at] | 0x20) == (clue.data[0] | 0x20) &&
            strncasecmp(text.data + at, clue.data, clue.size) == 0)
            return true;
    return false;
}

/* Adds every match of one ROW. Returns whether there was any. */
static bool match_row(struct crash_scanner *scanner, size_t row, struct text line,
                      struct crash_matches *matches)
{
    const struct crash_format *format = &crash_formats[row];
    struct compiled *compiled = &scanner->rows[row];
    const size_t before = matches->all.count;
    for (size_t at = 0; has_clue(text_after(line, at), compiled->clue);) {
        if (!compiled->is_ready)
            compile(scanner, compiled, format->pattern, &matches->arena);
        const int count = pcre2_match(compiled->code, (PCRE2_SPTR)line.data, line.size, at,
                                      PCRE2_NOTEMPTY, matches->data, scanner->limits);
        if (count <= 0)
            break;
        const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(matches->data);
        at = bounds[1];
        struct crash_match match = {format, {line.data + bounds[0], bounds[1] - bounds[0]}, {{}}};
        for (size_t group = 1; group < (size_t)count; group++)
            if (bounds[2 * group] != PCRE2_UNSET && compiled->field_of_group[group] < FIELD_COUNT)
                match.fields[compiled->field_of_group[group]] =
                    text_between(line.data + bounds[2 * group], line.data + bounds[2 * group + 1]);
        if (format->id_is_of_program && matches->all.count > before)
            match.fields[FIELD_ID] = matches->all.items[before].fields[FIELD_ID];
        VECTOR_PUSH(&matches->arena, &matches->all, match);
    }
    return matches->all.count > before;
}

/* The set of rows whose clues may be in LINE, from one pass over it. */
static uint64_t likely_rows(const struct crash_scanner *scanner, struct text line)
{
    uint64_t with_one = 0, with_two = 0, with_three = 0;
    for (size_t i = 0; i < line.size; i++) {
        const uint8_t byte = (uint8_t)line.data[i];
        with_three |= with_two & scanner->rows_with[2][byte];
        with_two = with_one & scanner->rows_with[1][byte];
        with_one = scanner->rows_with[0][byte];
    }
    return with_one | with_two | with_three;
}

void crash_scan(struct crash_scanner *scanner, struct text line, bool in_backtrace,
                struct crash_matches *matches)
{
    if (!matches->data && !(matches->data = pcre2_match_data_create(MAX_GROUPS, nullptr)))
        fatal("out of memory");
    for (uint64_t rows = likely_rows(scanner, line); rows; rows &= rows - 1) {
        const size_t row = (size_t)__builtin_ctzll(rows);
        const struct crash_format *format = &crash_formats[row];
        if ((format->condition == IN_BACKTRACE && !in_backtrace) ||
            !match_row(scanner, row, line, matches))
            continue;
        if (format->meaning < FIRST_NOTE)
            return;
        in_backtrace |= format->meaning == TELLS_BACKTRACE;
    }
}

uint64_t crash_match_hex(const struct crash_match *match, enum crash_field field)
{
    uint64_t value = 0;
    return text_to_hex(match->fields[field], &value) ? value : 0;
}
