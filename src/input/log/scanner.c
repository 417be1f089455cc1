#include "input/log/scanner.h"

#include "base/buffer.h"
#include "base/console.h"
#include "input/log/clues.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>
#include <stdatomic.h>

enum { MAX_GROUPS = 16, MAX_STEPS = 2000 * 1000, MIN_STACK = 32 * KIB, MAX_STACK = 8 * MIB };

struct compiled {
    const struct crash_format *format;
    struct clues clues;
    atomic_bool is_ready; /* The rest waits until a line has the clues. */
    pcre2_code *code;
    uint8_t field_of_group[MAX_GROUPS]; /* FIELD_COUNT for none. */
};

struct crash_scanner {
    struct compiled *rows;
    uint64_t notes, in_backtrace; /* Sets of rows. */
    pthread_mutex_t compiling;
    /* For each byte, the rows whose best clues may have it first, second and third. */
    uint64_t rows_with[3][256];
};

/* Those of bare.h and unwrap.h, which come after the rows in a set. */
static const struct clue other_clues[] = {{"0x", 2}, {"@ ", 2}, {"\033", 1}, {"\\", 1}, {"#0", 2}};
static_assert(MAX_FORMATS + countof(other_clues) <= 64, "a set of rows is one word");

static void add_clue(struct crash_scanner *scanner, struct clue clue, size_t row)
{
    for (size_t at = 0; at < countof(scanner->rows_with); at++)
        for (size_t byte = 0; byte <= UINT8_MAX; byte++)
            if (at >= clue.size || (uint8_t)clue.text[at] == tolower((int)byte))
                scanner->rows_with[at][byte] |= 1ULL << row;
}

struct crash_scanner *crash_scanner_create(const struct crash_format *formats, size_t count)
{
    struct crash_scanner *scanner =
        MEMORY_NEW(struct crash_scanner, memory_zeros(count * sizeof(struct compiled)),
                   .compiling = PTHREAD_MUTEX_INITIALIZER);
    for (size_t row = 0; row < count; row++) {
        const struct crash_format *format = scanner->rows[row].format = &formats[row];
        scanner->notes |= (uint64_t)(format->meaning >= FIRST_NOTE) << row;
        scanner->in_backtrace |= (uint64_t)(format->condition == IN_BACKTRACE) << row;
        scanner->rows[row].clues = clues_of(format->pattern);
        add_clue(scanner, clues_best(&scanner->rows[row].clues), row);
    }
    for (size_t i = 0; i < countof(other_clues); i++)
        add_clue(scanner, other_clues[i], MAX_FORMATS + i);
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

static void compile(struct crash_scanner *scanner, struct compiled *row, struct arena *arena)
{
    const char *pattern = row->format->pattern;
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

static void prepare(struct crash_matches *matches)
{
    matches->data = pcre2_match_data_create(MAX_GROUPS, nullptr);
    matches->limits = pcre2_match_context_create(nullptr);
    if (!matches->data || !matches->limits)
        fatal("out of memory");
    pcre2_set_match_limit(matches->limits, MAX_STEPS);
    pcre2_jit_stack_assign(matches->limits, nullptr,
                           pcre2_jit_stack_create(MIN_STACK, MAX_STACK, nullptr));
}

/* Adds every match of one ROW. */
static void match_row(struct crash_scanner *scanner, struct compiled *row, struct text line,
                      struct crash_matches *matches)
{
    const size_t before = matches->all.count;
    for (size_t at = 0; at < line.size && clues_are_in(&row->clues, text_after(line, at));) {
        if (!row->is_ready)
            compile(scanner, row, &matches->arena);
        if (!matches->data)
            prepare(matches);
        const int count = pcre2_match(row->code, (PCRE2_SPTR)line.data, line.size, at,
                                      PCRE2_NOTEMPTY, matches->data, matches->limits);
        matches->is_incomplete |= count < PCRE2_ERROR_NOMATCH;
        if (count <= 0)
            break;
        const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(matches->data);
        at = bounds[1];
        struct crash_match match = {
            row->format, {line.data + bounds[0], bounds[1] - bounds[0]}, {}};
        for (size_t group = 1; group < (size_t)count; group++)
            if (bounds[2 * group] != PCRE2_UNSET && row->field_of_group[group] < FIELD_COUNT)
                match.fields[row->field_of_group[group]] =
                    text_between(line.data + bounds[2 * group], line.data + bounds[2 * group + 1]);
        if (row->format->id_is_of_program && matches->all.count > before)
            match.fields[FIELD_ID] = matches->all.items[before].fields[FIELD_ID];
        VECTOR_PUSH(&matches->arena, &matches->all, match);
    }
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

bool crash_may_be_in(const struct crash_scanner *scanner, struct text line)
{
    const uint64_t likely = likely_rows(scanner, line) & ~scanner->in_backtrace;
    for (uint64_t rows = likely; rows && !(likely >> MAX_FORMATS); rows &= rows - 1)
        if (clues_are_in(&scanner->rows[__builtin_ctzll(rows)].clues, line))
            return true;
    return likely >> MAX_FORMATS;
}

static uint64_t how_much_it_says(const struct crash_match *match)
{
    uint64_t fields = match->fields[FIELD_NUMBER].size ? FIELD_COUNT : 0;
    for (enum crash_field field = 0; field < FIELD_COUNT; field++)
        fields += match->fields[field].size > 0;
    return fields << 32 | match->whole.size;
}

static int compare_places(const void *a, const void *b)
{
    const struct crash_match *one = a, *other = b;
    return (one->whole.data > other->whole.data) - (one->whole.data < other->whole.data);
}

void crash_scan(struct crash_scanner *scanner, struct text line, bool in_backtrace,
                struct crash_matches *matches)
{
    const uint64_t likely = likely_rows(scanner, line) % (1ULL << MAX_FORMATS);
    auto const all = &matches->all;
    all->count = 0;
    matches->is_incomplete = false;
    for (uint64_t rows = likely & scanner->notes; rows; rows &= rows - 1)
        match_row(scanner, &scanner->rows[__builtin_ctzll(rows)], line, matches);
    const size_t notes = all->count;
    if (notes > 1)
        qsort(all->items, notes, sizeof *all->items, compare_places);
    for (size_t i = 0; i < notes; i++)
        in_backtrace |= crash_announces_backtrace(all->items[i].format);

    const uint64_t left_out = scanner->notes | (in_backtrace ? 0 : scanner->in_backtrace);
    for (uint64_t rows = likely & ~left_out; rows; rows &= rows - 1) {
        const size_t first = all->count;
        match_row(scanner, &scanner->rows[__builtin_ctzll(rows)], line, matches);
        if (first == notes || first == all->count)
            continue;
        const bool is_better =
            how_much_it_says(&all->items[first]) > how_much_it_says(&all->items[notes]);
        if (is_better)
            memmove(all->items + notes, all->items + first,
                    (all->count - first) * sizeof *all->items);
        all->count = is_better ? notes + all->count - first : first;
    }
}

uint64_t crash_match_value(const struct crash_match *match, enum crash_field field)
{
    struct text digits = match->fields[field];
    uint64_t value = 0;
    const bool is_number = field == FIELD_DECIMAL || field == FIELD_INDEX
                               ? text_take_digits(&digits, 10, &value)
                               : text_to_hex(digits, &value);
    return is_number ? value : 0;
}
