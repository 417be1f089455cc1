/* --backtrace: the stack of each thread, and once for threads that have the same. */
#include "output/levels.h"
#include "output/report.h"

static void print_stack(struct printer *printer, size_t index)
{
    struct buffer *out = printer->out;
    const struct stack *all = printer->batch->stacks.all.items;
    if (all[index].origin->repeats_last)
        return;
    size_t end = index + 1;
    while (end < printer->batch->stacks.all.count && all[end].origin->repeats_last)
        end++;
    if (index)
        buffer_add_char(out, '\n');
    if (end > index + 1) {
        buffer_add_decimal(out, end - index);
        BUFFER_ADD(out, " threads: ");
    } else {
        BUFFER_ADD(out, "Thread ");
    }
    for (size_t i = index; i < end; i++) {
        buffer_add(out, i > index ? TEXT(", ") : TEXT(""));
        buffer_add_decimal(out, all[i].origin->thread.value);
    }
    print_signal(printer, all[index].origin);
    buffer_add_char(out, '\n');
    print_frames(printer, index, true);
}

const struct report backtrace_report = {needs_all_names, buffer_add_printable,
                                        .print_stack = print_stack};
