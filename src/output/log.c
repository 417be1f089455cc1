/* --annotate: a log, with each stack frame followed by its functions and source lines. */
#include "output/prefetch.h"
#include "output/report.h"

#define FUNCTION_COLOUR "\033[1;33m"
#define PLACE_COLOUR "\033[32m"
#define NO_COLOUR "\033[m"

static void paint(const struct printer *printer, struct text colour)
{
    if (printer->style->colour)
        buffer_add(printer->out, colour);
}

static void print_levels(const struct printer *printer, const struct answer *answer,
                         struct text label, struct text ending)
{
    struct buffer *out = printer->out;
    struct level level = level_first(answer);
    do {
        BUFFER_ADD(out, "        ");
        if (!level.is_innermost) {
            BUFFER_ADD(out, "(inlined by) ");
        } else if (label.size) {
            buffer_add_printable(out, label);
            BUFFER_ADD(out, ": ");
        }
        paint(printer, TEXT(FUNCTION_COLOUR));
        print_name(printer, readable_level_name(printer, answer, &level, NAME_AS_LINKER));
        paint(printer, TEXT(NO_COLOUR));
        if (place_is_known(level.place)) {
            BUFFER_ADD(out, " at ");
            paint(printer, TEXT(PLACE_COLOUR));
            print_place(printer, level.place);
            paint(printer, TEXT(NO_COLOUR));
        }
        buffer_add(out, ending);
    } while (level_next(&level));
}

static void print_line(struct printer *printer, size_t index)
{
    const struct batch *batch = printer->batch;
    const struct stack_line *line = &batch->stacks.lines.items[index];
    const size_t first = stacks_first_frame(&batch->stacks, index);
    buffer_add(printer->out, line->raw);
    const struct text ending = text_after(line->raw, line->text_size);
    bool is_ended = ending.size > 0;
    for (size_t i = first; i < line->end_frame; i++) {
        const struct site *site = batch->stacks.frames.items[i].site;
        prefetch_answer(batch, site->request);
        const struct answer answer = printer_answer(printer, site_request(batch, site));
        if (answer_is_empty(&answer))
            continue;
        if (!is_ended)
            buffer_add_char(printer->out, '\n');
        is_ended = true;
        const bool has_company = line->end_frame - first > 1;
        print_levels(printer, &answer, has_company ? site->address : TEXT(""),
                     ending.size ? ending : TEXT("\n"));
    }
}

const struct report log_report = {needs_all_names, buffer_add_printable, .print_line = print_line};
