#include "output/levels.h"

#include "output/excerpt.h"

#include <sys/param.h>

enum { INDEX_WIDTH = 4 };

void print_levels(const struct printer *printer, const struct answer *answer, size_t indent,
                  struct text ending)
{
    struct buffer *out = printer->out;
    struct level level = level_first(answer);
    do {
        if (!level.is_innermost) {
            buffer_add_blanks(out, indent);
            BUFFER_ADD(out, "(inlined by) ");
        }
        paint(printer, FUNCTION_COLOUR);
        print_name(printer, readable_level_name(printer, answer, &level, NAME_AS_LINKER));
        paint(printer, NO_COLOUR);
        if (place_is_known(level.place)) {
            BUFFER_ADD(out, " at ");
            paint(printer, PLACE_COLOUR);
            print_place(printer, level.place);
            paint(printer, NO_COLOUR);
        }
        buffer_add(out, ending);
        print_excerpt(printer, level.place, indent, ending);
    } while (level_next(&level));
}

/* With no line, its module and its address there are what it takes to look further. */
static void print_without_line(const struct printer *printer, const struct site *site,
                               const struct answer *answer)
{
    struct buffer *out = printer->out;
    const struct module_ref *ref = printer->request->ref;
    const struct text module = ref && ref->name ? text_of(ref->name) : site->module;
    if (answer_names_function(answer)) {
        const struct level level = level_last(answer);
        print_name(printer, readable_level_name(printer, answer, &level, NAME_AS_LINKER));
    } else {
        printer->escape(out, site->symbol.size ? site->symbol : TEXT("??"));
    }
    if (module.size) {
        BUFFER_ADD(out, " in ");
        printer->escape(out,
                        printer->style->paths == PATH_BASE_NAME ? text_basename(module) : module);
    }
    if (printer->request->slot) {
        BUFFER_ADD(out, "+0x");
        buffer_add_hex(out, answer->address, 0);
    }
    buffer_add_char(out, '\n');
}

void print_frames(struct printer *printer, size_t index, bool with_addresses)
{
    struct buffer *out = printer->out;
    const struct stacks *stacks = &printer->batch->stacks;
    const struct stack *stack = &stacks->all.items[index];
    for (size_t i = stack->first_frame; i < stacks_end_frame(stacks, index); i++) {
        const struct site *site = stacks->frames.items[i].site;
        const struct answer answer = printer_answer(printer, site_request(printer->batch, site));
        const size_t start = out->count;
        buffer_add_char(out, '#');
        buffer_add_decimal(out, i - stack->first_frame);
        buffer_add_blanks(out, INDEX_WIDTH - MIN(out->count - start, INDEX_WIDTH - 1));
        if (stacks->frames.items[i].role == FRAME_DOUBTFUL)
            BUFFER_ADD(out, "? ");
        if (with_addresses) {
            printer->escape(out, site->address);
            buffer_add_char(out, ' ');
        }
        if (place_is_known(answer.location->place))
            print_levels(printer, &answer, out->count - start, TEXT("\n"));
        else if (with_addresses || printer->request->ref || site->module.size || site->symbol.size)
            print_without_line(printer, site, &answer);
        else {
            printer->escape(out, site->address);
            buffer_add_char(out, '\n');
        }
    }
    if (stack->origin->problem) {
        BUFFER_ADD(out, "    (");
        printer->escape(out, text_of(stack->origin->problem));
        BUFFER_ADD(out, ")\n");
    }
}

void print_signal(const struct printer *printer, const struct stack_origin *origin)
{
    if (!origin->signal)
        return;
    BUFFER_ADD(printer->out, ", signal ");
    buffer_add(printer->out, text_of(origin->signal));
}
