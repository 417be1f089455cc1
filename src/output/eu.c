/* eu-addr2line's output, to the byte. */
#include "output/formats.h"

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
    struct name *name = level_name(answer, &level);
    if (level_is_inlined(&level) && !style->pretty) {
        print_inlined_head(printer, level.frame);
        if (style->symbols)
            return;
        name = answer_symbol_name(answer) ?: level_last(answer).frame->name;
    } else if (style->symbols && (!level.frame || level_prefers_symbol(answer, &level))) {
        return; /* The symbol is about to be printed anyway. */
    }
    print_name(printer, name);
    end_field(printer);
}

static void print_symbol(const struct printer *printer, const struct answer *answer)
{
    const struct module *module = answer->module;
    const bool needs_section = module && (printer->style->symbol_sections || !answer->symbol);
    const struct placed_section *section =
        needs_section ? layout_find(&module->layout, answer->address) : NULL;
    if (answer->symbol) {
        print_name(printer, &answer->symbol->name);
        if (answer->address != answer->symbol->address)
            print_offset(printer, answer->address - answer->symbol->address);
        if (section) {
            buffer_add_char(printer->out, ' ');
            print_section(printer, section->name);
        }
    } else if (module && module->type == ET_DYN) {
        print_section(printer, "");
        print_offset(printer, answer->address - module->low);
    } else if (section && module->type == ET_REL) {
        print_section(printer, section->name);
        print_offset(printer, answer->address - section->start);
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

void format_eu(const struct printer *printer, const struct request *request)
{
    const struct style *style = printer->style;
    struct buffer *out = printer->out;
    const struct answer answer = batch_answer(printer->batch, request);
    print_padded_address(printer, request);
    if (style->functions)
        print_function(printer, &answer);
    if (style->symbols)
        print_symbol(printer, &answer);
    if (style->pretty && (style->functions || style->symbols))
        BUFFER_ADD(out, "at ");

    struct level level = level_first(&answer);
    print_place(printer, level.place);
    if (style->flags)
        print_flags(printer, answer.location);
    buffer_add_char(out, '\n');

    while (style->inlines && level_next(&level)) {
        if (style->pretty)
            BUFFER_ADD(out, " (inlined by) ");
        if (style->functions) {
            print_name(printer, level_name(&answer, &level));
            if (style->pretty)
                BUFFER_ADD(out, " at ");
            else
                buffer_add_char(out, '\n');
        }
        print_place(printer, level.place);
        buffer_add_char(out, '\n');
    }
}
