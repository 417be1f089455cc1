#include "input/perf/syntax.h"

/* perf pads a field on the left, so its width tells a period from a process ID, and
 * an IP from any other number. Each of these counts the blank before the field. */
enum { PERIOD_WIDTH = 11, IP_WIDTH = 17 };

struct token {
    struct text text;
    size_t width; /* With the blanks before it. */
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
    const struct token token = {text_between(start, stop), (size_t)(stop - text->data)};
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
    return (struct token){text_between(start, end), (size_t)(end - text_end(*text))};
}

static bool is_number(struct text text, uint32_t base, uint64_t *value)
{
    return text_take_digits(&text, base, value) && text.size == 0;
}

static bool is_time(struct text text)
{
    return text_drop(&text, TEXT(":")) && text_take_digits(&text, 10, &(uint64_t){}) &&
           text_take(&text, TEXT(".")) && is_number(text, 10, &(uint64_t){});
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
    const char *open = text_find(text, TEXT(" (/"));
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
    if (!is_number(first.text, 16, &(uint64_t){}))
        return false;
    /* Pasting may have turned the tab into blanks, or dropped it. */
    return line.data[0] == '\t' || first.width > IP_WIDTH ||
           (in_chain && find_dso(rest) && !perf_parse_header(line).is_recognised);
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

    const char *close = open ? text_find_last(text_between(open, text_end(text)), ')') : nullptr;
    frame.dso = close ? text_between(open + 2, close) : TEXT("");
    frame.has_file_offset = drop_offset(&frame.dso, &frame.file_offset);
    frame.is_inlined = text_equals(frame.dso, TEXT("inlined"));
    return frame;
}

/* Reads what comes before the time, or before the event if there is no time, from the right. */
static void parse_left(struct perf_header *header, struct text left, bool may_have_period)
{
    struct text rest = left;
    struct token token = drop_token(&rest);
    if (may_have_period && token.width + (rest.size == 0) >= PERIOD_WIDTH &&
        is_number(token.text, 10, &header->period)) {
        left = rest;
        token = drop_token(&rest);
    }
    if (rest.size && text_starts_with(token.text, TEXT("[")) &&
        text_ends_with(token.text, TEXT("]"))) {
        left = rest;
        token = drop_token(&rest);
    }
    struct perf_task task;
    if (take_task(&token.text, TEXT("/"), &task) && token.text.size == 0) {
        left = rest;
        header->task = task.process;
    }
    header->comm = text_trim(left);
}

/* The last number in TEXT that is as wide as an IP: a data address may come before it. */
static struct text find_ip(struct text text)
{
    struct text found = {text_end(text), 0};
    for (struct text rest = text; rest.size;) {
        const struct text from_here = rest;
        const struct token token = take_token(&rest);
        if (token.width >= IP_WIDTH && is_number(token.text, 16, &(uint64_t){}))
            found = from_here;
    }
    return found;
}

/* The first token that IS_WANTED, or an empty one. Leaves *TEXT after it. */
static struct text find_token(struct text *text, bool (*is_wanted)(struct text))
{
    while (text->size) {
        const struct text token = take_token(text).text;
        if (is_wanted(token))
            return token;
    }
    return *text;
}

static bool is_event(struct text text)
{
    return text.size > 1 && text_ends_with(text, TEXT(":"));
}

struct perf_header perf_parse_header(struct text line)
{
    struct perf_header header = {.task = NO_TASK, .period = 1, .rest = line};
    struct text anchor = find_token(&header.rest, is_time);
    const bool has_time = anchor.size > 0;
    if (has_time) {
        struct text rest = header.rest;
        struct token token = take_token(&rest);
        uint64_t period = 0;
        if (token.width < IP_WIDTH && is_number(token.text, 10, &period)) {
            header.period = period;
            header.rest = rest;
            token = take_token(&rest);
        }
        if (is_event(token.text)) {
            header.event = token.text;
            header.rest = rest;
        }
    } else {
        header.rest = text_between(line.data, find_ip(line).data);
        header.event = anchor = find_token(&header.rest, is_event);
        header.rest = text_between(header.rest.data, text_end(line));
    }
    header.is_recognised = anchor.size > 0;

    header.frame = find_ip(header.rest);
    struct text rest = header.rest;
    if (header.frame.size == 0 && is_number(take_token(&rest).text, 16, &(uint64_t){}) &&
        find_dso(rest))
        header.frame = header.rest; /* Pasting has squeezed the blanks out. */
    struct text left = text_between(line.data, anchor.data);
    while (left.size && is_blank(left.data[left.size - 1]))
        left.size--;
    parse_left(&header, left, !has_time);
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
    text_take_field(&rest, ']');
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
