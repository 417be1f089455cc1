#include "input/perf/syntax.h"

/* perf pads a field on the left, so its width tells a period from a process ID, and
 * an IP from any other number. Each of these counts the blank before the field. */
enum { PERIOD_WIDTH = 11, IP_WIDTH = 17 };

enum { MAX_COMM_SIZE = 15, TIME_DIGITS = 6 };

struct token {
    struct text text;
    size_t width; /* With the blanks before it. */
    bool is_before_tab;
};

static struct token take_token(struct text *text)
{
    const char *end = text_end(*text);
    const char *start = text->data;
    while (start < end && is_blank(*start))
        start++;
    const char *stop = start;
    while (stop < end && !is_blank(*stop))
        stop++;
    const struct token token = {text_between(start, stop), (size_t)(stop - text->data),
                                stop < end && *stop == '\t'};
    *text = text_between(stop, end);
    return token;
}

static struct token drop_token(struct text *text)
{
    const char *end = text_end(*text);
    while (text->size && !is_blank(text->data[text->size - 1]))
        text->size--;
    const char *start = text_end(*text);
    while (text->size && is_blank(text->data[text->size - 1]))
        text->size--;
    return (struct token){text_between(start, end), (size_t)(end - text_end(*text)), false};
}

static bool is_number(struct text text, uint32_t base, uint64_t *value)
{
    return text_take_digits(&text, base, value) && text.size == 0;
}

/* -F +brstackinsn lists instructions, with a tab after the address of each. */
static bool is_wide_hex(struct token token, size_t width)
{
    return token.width >= width && !token.is_before_tab && is_number(token.text, 16, &(uint64_t){});
}

/* Whether TEXT is made of nothing but these CHARACTERS. */
static bool consists_of(struct text text, const char *characters)
{
    for (size_t i = 0; i < text.size; i++)
        if (!text.data[i] || !strchr(characters, text.data[i]))
            return false;
    return text.size > 0;
}

static bool is_time(struct text text)
{
    return text_drop(&text, TEXT(":")) && text_take_digits(&text, 10, &(uint64_t){}) &&
           text_take(&text, TEXT(".")) && text.size >= TIME_DIGITS &&
           is_number(text, 10, &(uint64_t){});
}

static bool take_id(struct text *text, int64_t *id)
{
    const bool is_negative = text_take(text, TEXT("-"));
    uint64_t number = 0;
    if (!text_take_digits(text, 10, &number) || number > INT32_MAX)
        return false;
    *id = is_negative ? -(int64_t)number : (int64_t)number;
    return true;
}

/* "123", or with a slash as the SEPARATOR, "123/456" or "-1/0". */
static bool take_task(struct text *text, struct text separator, struct perf_task *task)
{
    if (!take_id(text, &task->process))
        return false;
    task->thread = task->process;
    return !text_take(text, separator) || take_id(text, &task->thread);
}

static bool drop_offset(struct text *text, uint64_t *offset)
{
    const char *plus = text_find_last(*text, '+');
    struct text digits = plus ? text_between(plus, text_end(*text)) : TEXT("");
    if (!text_take(&digits, TEXT("+0x")) || !is_number(digits, 16, offset))
        return false;
    *text = text_between(text->data, plus);
    return true;
}

/* Where the " (" is that opens the DSO in TEXT, which starts with a blank; or null. */
static const char *find_dso(struct text text)
{
    /* It is the last, since a JIT compiler's names may hold anything. */
    const char *open = nullptr;
    for (const char *next;
         (next = text_find(open ? text_between(open + 1, text_end(text)) : text, TEXT(" (/")));)
        open = next;
    if (open)
        return open;
    /* "[vdso]", "inlined" and relative paths have no brackets of their own. */
    open = text_find_last(text, '(');
    if (!open || open == text.data || open[-1] != ' ')
        return nullptr;
    struct text after = text_between(open, text_end(text));
    const bool is_closed = text_end(text_take_field(&after, ')')) < text_end(text);
    return is_closed && (after.size == 0 || is_blank(after.data[0])) ? open - 1 : nullptr;
}

/* The bracket that closes the DSO in TEXT, which follows its opening one; or null. A path may have
 * brackets of its own, and so may the branches that come after it. */
static const char *find_dso_end(struct text text)
{
    const char *last = text_find_last(text, ')');
    int64_t depth = 0;
    for (const char *at = text.data; last && at < last; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at == ')' && depth < 0 && is_blank(at[1]))
            return at;
    }
    return last;
}

/* Nearly every line starts just as perf wrote it: a tab, and an IP that is padded to its column.
 * That can be seen without a branch for each byte. */
static bool has_ip_column(struct text line)
{
    if (line.size <= IP_WIDTH || line.data[0] != '\t' || line.data[IP_WIDTH - 1] == ' ' ||
        line.data[IP_WIDTH] != ' ')
        return false;
    uint8_t strays = 0;
    for (size_t i = 1; i < IP_WIDTH; i++) {
        const uint8_t byte = (uint8_t)line.data[i];
        strays |=
            (uint8_t)((byte != ' ') & ((uint8_t)(byte - '0') > 9) & ((uint8_t)(byte - 'a') > 5));
    }
    return !strays;
}

bool perf_is_chain_frame(struct text line, bool in_chain)
{
    if (has_ip_column(line))
        return true;
    struct text rest = line;
    const struct token first = take_token(&rest);
    if (!is_wide_hex(first, 0))
        return false;
    /* Pasting may have turned the tab into blanks, or dropped it; or have indented a header whose
     * command is "dd". */
    return line.data[0] == '\t' || ((first.width > IP_WIDTH || (in_chain && find_dso(rest))) &&
                                    !perf_parse_header(line).is_recognised);
}

bool perf_is_source_line(struct text line)
{
    struct text rest = line;
    if (text_take(&rest, TEXT("|")))
        return text_take_digits(&rest, 10, &(uint64_t){});
    if (!text_take(&rest, TEXT("  ")) || rest.size == 0 || is_blank(rest.data[0]))
        return false;
    const struct perf_header header = perf_parse_header(line);
    return !header.is_recognised && header.frame.size == 0;
}

bool perf_is_comment(struct text line)
{
    return text_take(&line, TEXT("#")) && (line.size == 0 || is_blank(line.data[0]));
}

struct perf_frame perf_parse_frame(struct text text)
{
    struct perf_frame frame = {.ip_text = take_token(&text).text};
    is_number(frame.ip_text, 16, &frame.ip);
    const char *open = find_dso(text);
    frame.label = frame.symbol = text_trim(open ? text_between(text.data, open) : text);
    frame.has_offset = drop_offset(&frame.symbol, &frame.offset);
    if (text_equals(frame.symbol, TEXT("[unknown]")))
        frame.symbol.size = 0;

    const char *close = open ? find_dso_end(text_between(open + 2, text_end(text))) : nullptr;
    frame.dso = close ? text_between(open + 2, close) : TEXT("");
    frame.has_file_offset = drop_offset(&frame.dso, &frame.file_offset);
    frame.is_inlined = text_equals(frame.dso, TEXT("inlined"));
    return frame;
}

/* Each says whether TOKEN is a field that may stand between the task and the time. */

static bool is_time_of_day(struct text token)
{
    return token.size > 8 && token.data[2] == ':' && consists_of(token, "0123456789:.");
}

static bool is_date(struct text token)
{
    return token.size == 10 && token.data[4] == '-' && consists_of(token, "0123456789-");
}

static bool is_processor_mode(struct text token)
{
    return token.size == 1 && consists_of(token, "KUHGg");
}

static bool is_processor(struct text token)
{
    return text_starts_with(token, TEXT("[")) && text_ends_with(token, TEXT("]"));
}

/* Reads what comes before the time, or before the event if there is no time, from the right. */
static void parse_left(struct perf_header *header, struct text left, bool may_have_period)
{
    static bool (*const unwanted[])(struct text) = {is_time_of_day, is_date, is_processor_mode,
                                                    is_processor};
    struct text rest = left;
    struct token token = drop_token(&rest);
    if (may_have_period && token.width + (rest.size == 0) >= PERIOD_WIDTH &&
        is_number(token.text, 10, &header->period)) {
        left = rest;
        token = drop_token(&rest);
    }
    for (size_t i = 0; i < countof(unwanted); i++) {
        /* What stands alone may well be the command. */
        if ((rest.size || i < 2) && unwanted[i](token.text)) {
            left = rest;
            token = drop_token(&rest);
        }
    }
    const bool has_both = text_find(token.text, TEXT("/"));
    struct perf_task task;
    if (take_task(&token.text, TEXT("/"), &task) && token.text.size == 0) {
        left = rest;
        header->task = (struct perf_task){has_both ? task.process : NO_TASK, task.thread};
    }
    header->comm = text_trim(left);
}

/* The numbers in a text that are as wide as an IP. Those of data come before it. Each of these goes
 * on to the end of the text. */
struct wide_numbers {
    struct text first, last;
    size_t last_width;
};

static struct wide_numbers find_wide_numbers(struct text text)
{
    struct wide_numbers found = {{text_end(text), 0}, {text_end(text), 0}, 0};
    for (struct text rest = text; rest.size;) {
        const struct text from_here = rest;
        const struct token token = take_token(&rest);
        /* At the start of a line, one has no blank before it; but a command may be "dd". */
        const bool is_leading = from_here.data == text.data && is_wide_hex(token, IP_WIDTH - 1) &&
                                token.text.size > MAX_COMM_SIZE / 3 && find_dso(rest);
        if (is_wide_hex(token, IP_WIDTH) || is_leading)
            found = (struct wide_numbers){found.first.size ? found.first : from_here, from_here,
                                          token.width};
    }
    return found;
}

static bool is_event(struct text text)
{
    return text.size > 1 && text_ends_with(text, TEXT(":"));
}

/* Each of these two returns a token, or an empty one at the end, and leaves *TEXT after it. */

static struct text find_time(struct text *text)
{
    struct text token;
    do
        token = take_token(text).text;
    while (token.size && !is_time(token));
    return token;
}

/* A word of the command may end in a colon too, but then more of the header follows. */
static struct text find_event(struct text *text)
{
    const char *start = text_trim(*text).data;
    struct text token;
    do
        token = take_token(text).text;
    while (token.size && !(is_event(token) && (text_end(token) - start > MAX_COMM_SIZE ||
                                               text_trim(*text).size == 0)));
    return token;
}

/* Takes the period and the event that follow a time. */
static void take_after_time(struct perf_header *header, struct text *text)
{
    struct text rest = *text;
    struct token token = take_token(&rest);
    uint64_t period = 0;
    if (token.width < IP_WIDTH && is_number(token.text, 10, &period)) {
        header->period = period;
        *text = rest;
        token = take_token(&rest);
    }
    if (is_event(token.text)) {
        header->event = token.text;
        *text = rest;
    }
}

struct perf_header perf_parse_header(struct text line)
{
    struct perf_header header = {.task = {NO_TASK, NO_TASK}, .period = 1};
    struct text rest = line;
    struct text anchor = find_time(&rest);
    const bool has_time = anchor.size > 0;
    if (has_time) {
        take_after_time(&header, &rest);
    } else {
        rest = text_between(line.data, find_wide_numbers(line).first.data);
        header.event = anchor = find_event(&rest);
        rest = text_between(rest.data, text_end(line));
    }
    header.is_recognised = anchor.size > 0;
    text_drop(&header.event, TEXT(":"));
    parse_left(&header, text_trim_end(text_between(line.data, anchor.data)), !has_time);

    /* What follows a chain, such as " insn: 55", starts with a blank. -F +metric adds lines too. */
    header.stands_alone =
        header.task.thread != NO_TASK &&
        (header.is_recognised || (!is_blank(line.data[0]) && header.comm.size <= MAX_COMM_SIZE)) &&
        !text_equals(header.event, TEXT("metric"));

    const struct wide_numbers numbers = find_wide_numbers(rest);
    header.frame = numbers.last;
    struct text after = rest;
    if (header.frame.size == 0 && is_wide_hex(take_token(&after), 0) && find_dso(after))
        header.frame = rest; /* Pasting has squeezed the blanks out. */

    /* perf pads the command only where there is no chain, and gives an IP one blank more than it
     * does the address of data. */
    const bool is_padded = header.comm.size && header.comm.data > line.data;
    const size_t ip_width = IP_WIDTH + (header.frame.data > line.data);
    header.may_have_chain = header.frame.size && !is_padded && numbers.last_width != ip_width;
    return header;
}

struct text perf_find_event(struct text line)
{
    return text_between(text_find(line, TEXT("PERF_RECORD_")) ?: text_end(line), text_end(line));
}

bool perf_parse_mapping(struct text event, struct perf_mapping *mapping)
{
    struct text rest = event;
    if (!text_take(&rest, TEXT("PERF_RECORD_MMAP")))
        return false;
    text_take_word(&rest);
    *mapping = (struct perf_mapping){};
    if (!take_task(&rest, TEXT("/"), &mapping->task) || !text_take(&rest, TEXT(": [")) ||
        !text_take_hex(&rest, &mapping->start) || !text_take(&rest, TEXT("(")) ||
        !text_take_hex(&rest, &mapping->size) || !text_take(&rest, TEXT(") @ ")) ||
        !text_take_hex(&rest, &mapping->file_offset))
        return false;
    if (text_take(&rest, TEXT(" <")))
        mapping->build_id = text_take_field(&rest, '>');
    mapping->inode = text_trim(text_take_field(&rest, ']'));
    if (!text_take(&rest, TEXT(": ")))
        return false;
    mapping->is_code = text_find(text_take_word(&rest), TEXT("x")) != nullptr;
    mapping->path = text_trim(rest);
    return true;
}

bool perf_parse_fork(struct text event, struct perf_task *child, struct perf_task *parent)
{
    return text_take(&event, TEXT("PERF_RECORD_FORK(")) && take_task(&event, TEXT(":"), child) &&
           text_take(&event, TEXT("):(")) && take_task(&event, TEXT(":"), parent);
}

bool perf_parse_exec(struct text event, struct perf_task *task)
{
    if (!text_take(&event, TEXT("PERF_RECORD_COMM exec:")))
        return false;
    /* The command comes first, and may have colons of its own. */
    struct text rest = text_between(text_find_last(event, ':') ?: event.data, text_end(event));
    return text_take(&rest, TEXT(":")) && take_task(&rest, TEXT("/"), task);
}
