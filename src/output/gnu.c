/* GNU addr2line's output, to the byte. */
#include "output/report.h"

static void print_gnu_place(const struct printer *printer, const struct answer *answer,
                            struct place place)
{
    struct buffer *out = printer->out;
    if (!place.file && !answer->location->frame && answer->symbol && answer->symbol->file)
        print_symbol_file(printer, answer->symbol);
    else
        print_file(printer, place.file);
    buffer_add_char(out, ':');
    if (place.line == 0) {
        buffer_add_char(out, '?');
        return;
    }
    buffer_add_decimal(out, place.line);
    /* It gives the innermost row's discriminator for the callers too. */
    print_discriminator(printer, answer->location->discriminator);
}

static void print_record(struct printer *printer, const struct request *request)
{
    const struct style *style = printer->style;
    struct buffer *out = printer->out;
    const struct answer answer = printer_answer(printer, request);
    print_padded_address(printer, request);
    struct level level = level_first(&answer);
    if (answer_is_empty(&answer)) {
        if (style->functions)
            buffer_add(out, style->pretty ? TEXT("?? ") : TEXT("??\n"));
        BUFFER_ADD(out, "??:0\n");
        return;
    }

    do {
        if (style->pretty && !level.is_innermost)
            BUFFER_ADD(out, " (inlined by) ");
        if (style->functions) {
            print_name(printer, level_name(&answer, &level,
                                           level.is_innermost ? NAME_AS_LINKER : NAME_AS_SOURCE));
            buffer_add(out, style->pretty ? TEXT(" at ") : TEXT("\n"));
        }
        print_gnu_place(printer, &answer, level.place);
        buffer_add_char(out, '\n');
    } while (style->inlines && level_next(&level));
}

static struct needs needs(const struct style *style)
{
    /* Even without -f, whether there is a function or a symbol decides between ??:? and ??:0. */
    return (struct needs){style->functions || style->inlines ? DETAIL_FRAMES : DETAIL_LINES,
                          .symbols = true};
}

const struct report gnu_report = {needs, buffer_add_printable, .print_record = print_record};
