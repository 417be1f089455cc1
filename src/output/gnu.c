/* GNU addr2line's output, to the byte. */
#include "output/formats.h"

static void print_gnu_place(const struct printer *printer, const struct answer *answer,
                            struct place place)
{
    struct buffer *out = printer->out;
    if (!place.file && !answer->location->frame && answer->symbol && answer->symbol->file)
        print_symbol_file(printer, answer->symbol);
    else
        print_file(printer, place.file);
    buffer_add_char(out, ':');
    if (!place.file || place.line == 0) {
        buffer_add_char(out, '?');
        return;
    }
    buffer_add_decimal(out, place.line);
    /* It gives the innermost row's discriminator for the callers too. */
    print_discriminator(printer, answer->location->discriminator);
}

void format_gnu(const struct printer *printer, const struct request *request)
{
    const struct style *style = printer->style;
    struct buffer *out = printer->out;
    const struct answer answer = batch_answer(printer->batch, request);
    print_padded_address(printer, request);
    struct level level = level_first(&answer);
    if (!level.frame && !level.place.file && !answer.symbol) {
        if (style->functions)
            buffer_add(out, style->pretty ? TEXT("?? ") : TEXT("??\n"));
        BUFFER_ADD(out, "??:0\n");
        return;
    }

    do {
        if (style->pretty && !level.is_innermost)
            BUFFER_ADD(out, " (inlined by) ");
        if (style->functions) {
            print_name(printer,
                       (level.is_innermost ? level_linker_name : level_name)(&answer, &level));
            buffer_add(out, style->pretty ? TEXT(" at ") : TEXT("\n"));
        }
        print_gnu_place(printer, &answer, level.place);
        buffer_add_char(out, '\n');
    } while (style->inlines && level_next(&level));
}
