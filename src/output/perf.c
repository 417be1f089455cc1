/* --perf: perf's own text, with the inlined frames added as perf writes them. */
#include "output/report.h"

#include <sys/param.h>

/* The line that -F +srcline would add. */
static void print_source_line(const struct printer *printer, struct place place, struct text ending)
{
    if (!printer->style->source_lines || !place_is_known(place))
        return;
    BUFFER_ADD(printer->out, "  ");
    print_file(printer, place.file);
    print_line_and_column(printer, (struct place){.line = place.line});
    buffer_add(printer->out, ending);
}

/* Whether perf had no name for the site, and we have. */
static bool fills_blank(const struct site *site, const struct answer *answer)
{
    return site->blank.size && answer_names_function(answer);
}

static void print_offset(const struct printer *printer, const struct site *site,
                         const struct answer *answer)
{
    if (fills_blank(site, answer) && answer->symbol) {
        BUFFER_ADD(printer->out, "+0x");
        buffer_add_hex(printer->out, printer->request->shown - answer->symbol->address, 0);
    }
    buffer_add(printer->out, site->offset);
}

/* The frame's own line, with a name that can be read. */
static void print_own_line(const struct printer *printer, struct text line, const struct site *site,
                           const struct answer *answer)
{
    const bool is_filled = fills_blank(site, answer);
    if (is_filled || site_symbol_is_mangled(site) ||
        (printer->style->short_names && site->symbol.size)) {
        /* The site may be from an earlier line, which has the same frame. */
        const struct text old = is_filled ? site->blank : site->symbol;
        const char *start = memmem(line.data, line.size, site->address.data,
                                   (size_t)(text_end(old) - site->address.data));
        start += old.data - site->address.data;
        buffer_add(printer->out, text_between(line.data, start));
        if (is_filled) {
            const struct level level = level_last(answer);
            print_name(printer, readable_level_name(printer, answer, &level, NAME_AS_SYMBOL));
            print_offset(printer, site, answer);
        } else {
            print_site_symbol(printer, site, answer);
        }
        line = text_between(start + old.size, text_end(line));
    }
    buffer_add(printer->out, line);
}

/* Prints the inlined levels of an answer, each after LEAD. */
static void print_inlined(const struct printer *printer, const struct answer *answer,
                          const struct site *site, struct text lead, struct text ending)
{
    struct buffer *out = printer->out;
    for (struct level level = level_first(answer); level_is_inlined(&level); level_next(&level)) {
        buffer_add(out, lead);
        buffer_add_char(out, ' ');
        print_name(printer, level.frame->name);
        print_offset(printer, site, answer);
        BUFFER_ADD(out, " (inlined)");
        buffer_add(out, ending);
        print_source_line(printer, level.place, ending);
    }
}

static void print_frame(const struct printer *printer, const struct stack_line *line,
                        struct stack_frame frame, const struct answer *answer)
{
    struct buffer *out = printer->out;
    const bool is_on_header = frame.role == FRAME_ON_HEADER;
    const bool is_ended = line->raw.size > line->text_size;
    const struct text ending = is_ended ? text_after(line->raw, line->text_size) : TEXT("\n");
    if (!is_on_header)
        print_inlined(printer, answer, frame.site, frame.site->address, ending);
    print_own_line(printer, line->raw, frame.site, answer);
    if (!is_ended && (printer->style->source_lines || is_on_header))
        buffer_add(out, ending);
    print_source_line(printer, level_last(answer).place, ending);

    /* Whatever follows a header belongs to its sample, so here they cannot come first. */
    if (is_on_header) {
        char lead[] = "\t                ";
        const struct text ip = text_trim(frame.site->address);
        const size_t size = MIN(ip.size, sizeof lead - 2);
        memcpy(lead + sizeof lead - 1 - size, text_end(ip) - size, size);
        print_inlined(printer, answer, frame.site, text_of(lead), ending);
    }
}

static void print_line(struct printer *printer, size_t index)
{
    const struct stacks *stacks = &printer->batch->stacks;
    const struct stack_line *line = &stacks->lines.items[index];
    const size_t first = stacks_first_frame(stacks, index);
    if (first == line->end_frame) {
        buffer_add(printer->out, line->raw);
        return;
    }
    const struct stack_frame frame = stacks->frames.items[first];
    const struct answer answer = printer_answer(printer, site_request(printer->batch, frame.site));
    const struct level level = level_first(&answer);
    if (frame.role == FRAME_REPEATED) {
        /* If its sample has inlined frames, print_frame has just added them. */
        if (!level_is_inlined(&level))
            buffer_add(printer->out, line->raw);
    } else if (frame.role != FRAME_EXPANDED && frame.role != FRAME_INLINED &&
               (level_is_inlined(&level) || (printer->style->source_lines && level.place.file))) {
        print_frame(printer, line, frame, &answer);
    } else {
        print_own_line(printer, line->raw, frame.site, &answer);
    }
}

const struct report perf_report = {needs_all_names, buffer_add_printable, .print_line = print_line};
