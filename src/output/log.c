/* --annotate: a log, with each stack frame followed by its functions and source lines. */
#include "output/levels.h"
#include "output/prefetch.h"
#include "output/report.h"

enum { INDENT = 8 };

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
        buffer_add_blanks(printer->out, INDENT);
        if (line->end_frame - first > 1) {
            buffer_add_printable(printer->out, site->address);
            BUFFER_ADD(printer->out, ": ");
        }
        print_levels(printer, &answer, INDENT, ending.size ? ending : TEXT("\n"));
    }
}

const struct report log_report = {needs_all_names, buffer_add_printable, .print_line = print_line};
