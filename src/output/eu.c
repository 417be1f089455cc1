/* eu-addr2line's output, to the byte. */
#include "output/excerpt.h"
#include "output/report.h"

static void end_field(const struct printer *printer)
{
    buffer_add_char(printer->out, printer->style->pretty ? ' ' : '\n');
}

/* As printf's "+%#x" does it. */
static void print_offset(const struct printer *printer, uint64_t offset)
{
    buffer_add(printer->out, offset ? TEXT("+0x") : TEXT("+"));
    buffer_add_hex(printer->out, offset, 0);
}

static void print_section(const struct printer *printer, const char *name)
{
    buffer_add_char(printer->out, '(');
    buffer_add_printable(printer->out, text_of(name));
    buffer_add_char(printer->out, ')');
}

/* "NAME inlined at PLACE in ". The place is the innermost call; the rest are left out. */
static void print_inlined_head(const struct printer *printer, const struct frame *frame)
{
    print_name(printer, frame->name);
    BUFFER_ADD(printer->out, " inlined");
    if (frame->call.file) {
        buffer_add(printer->out, frame->call.line ? TEXT(" at ") : TEXT(" from "));
        print_file_from(printer, frame->call.file, frame->call.file->first_directory);
        if (frame->call.line)
            print_line_and_column(printer, frame->call);
    }
    BUFFER_ADD(printer->out, " in ");
}

static void print_function(const struct printer *printer, const struct answer *answer)
{
    const struct style *style = printer->style;
    struct level level = level_first(answer);
    struct name *name = level_name(answer, &level, NAME_AS_SOURCE);
    if (level_is_inlined(&level) && !style->pretty) {
        print_inlined_head(printer, level.frame);
        if (style->eu.symbols)
            return;
        level = level_last(answer);
        name = level_name(answer, &level, NAME_AS_SYMBOL);
    } else if (style->eu.symbols &&
               (!level.frame ||
                (level.frame->is_nested && level_goes_by_symbol(answer, &level, NAME_AS_SOURCE)))) {
        return; /* The symbol is about to be printed anyway. */
    }
    print_name(printer, name);
    end_field(printer);
}

static void print_symbol(const struct printer *printer, const struct answer *answer)
{
    const char *section = nullptr;
    uint64_t offset = 0;
    if (answer->symbol) {
        print_name(printer, &answer->symbol->name);
        if (answer->address != answer->symbol->address)
            print_offset(printer, answer->address - answer->symbol->address);
        if (printer->style->eu.symbol_sections && (section = request_section(printer->request))) {
            buffer_add_char(printer->out, ' ');
            print_section(printer, section);
        }
    } else if (request_relative_address(printer->request, &offset, &section)) {
        print_section(printer, section);
        print_offset(printer, offset);
    } else {
        BUFFER_ADD(printer->out, "??");
    }
    end_field(printer);
}

static void print_flags(const struct printer *printer, const struct location *location)
{
    struct buffer *out = printer->out;
    if (location->flags & ROW_IS_STMT)
        BUFFER_ADD(out, " (is_stmt)");
    if (location->flags & ROW_BASIC_BLOCK)
        BUFFER_ADD(out, " (basic_block)");
    if (location->flags & ROW_PROLOGUE_END)
        BUFFER_ADD(out, " (prologue_end)");
    if (location->flags & ROW_EPILOGUE_BEGIN)
        BUFFER_ADD(out, " (epilogue_begin)");
    if (location->isa) {
        BUFFER_ADD(out, " (isa ");
        buffer_add_decimal(out, location->isa);
        buffer_add_char(out, ')');
    }
    print_discriminator(printer, location->discriminator);
}

static void print_record(struct printer *printer, const struct request *request)
{
    const struct style *style = printer->style;
    struct buffer *out = printer->out;
    const struct answer answer = printer_answer(printer, request);
    print_padded_address(printer, request);
    if (style->functions)
        print_function(printer, &answer);
    if (style->eu.symbols)
        print_symbol(printer, &answer);
    if (style->pretty && (style->functions || style->eu.symbols))
        BUFFER_ADD(out, "at ");

    struct level level = level_first(&answer);
    print_place(printer, level.place);
    if (style->eu.flags)
        print_flags(printer, answer.location);
    buffer_add_char(out, '\n');
    print_excerpt(printer, level.place, 0, TEXT("\n"));

    while (style->inlines && level_next(&level)) {
        if (style->pretty)
            BUFFER_ADD(out, " (inlined by) ");
        if (style->functions) {
            print_name(printer, level_name(&answer, &level, NAME_AS_SOURCE));
            if (style->pretty)
                BUFFER_ADD(out, " at ");
            else
                buffer_add_char(out, '\n');
        }
        print_place(printer, level.place);
        buffer_add_char(out, '\n');
        print_excerpt(printer, level.place, 0, TEXT("\n"));
    }
}

static struct needs needs(const struct style *style)
{
    return (struct needs){style->functions || style->inlines ? DETAIL_FRAMES : DETAIL_LINES,
                          .symbols = style->functions || style->eu.symbols};
}

const struct report eu_report = {needs, buffer_add_printable, .print_record = print_record};
