/* llvm-symbolizer's text, to the byte, in its LLVM and GNU styles. */
#include "output/llvm_reply.h"
#include "output/report.h"

static void print_either_file(const struct printer *printer, const struct symbol *symbol,
                              struct source_file *file)
{
    if (symbol)
        print_symbol_file(printer, symbol);
    else
        print_file(printer, file);
}

static void print_field(struct buffer *out, struct text label, uint32_t value)
{
    buffer_add(out, label);
    buffer_add_decimal(out, value);
}

static void print_verbosely(const struct printer *printer, const struct llvm_frame *frame)
{
    struct buffer *out = printer->out;
    const struct place declaration = llvm_frame_declaration(frame);
    BUFFER_ADD(out, "  Filename: ");
    print_either_file(printer, frame->file_from, frame->level.place.file);
    if (declaration.line) {
        BUFFER_ADD(out, "\n  Function start filename: ");
        print_file(printer, declaration.file);
        print_field(out, TEXT("\n  Function start line: "), declaration.line);
    }
    if (frame->start.is_known && !printer->style->llvm.gnu_places) {
        BUFFER_ADD(out, "\n  Function start address: 0x");
        buffer_add_hex(out, frame->start.value, 0);
    }
    print_field(out, TEXT("\n  Line: "), frame->level.place.line);
    print_field(out, TEXT("\n  Column: "), frame->level.place.column);
    if (frame->level.discriminator)
        print_field(out, TEXT("\n  Discriminator: "), frame->level.discriminator);
}

static void print_briefly(const struct printer *printer, const struct llvm_frame *frame)
{
    print_either_file(printer, frame->file_from, frame->level.place.file);
    print_field(printer->out, TEXT(":"), frame->level.place.line);
    if (printer->style->llvm.gnu_places)
        print_discriminator(printer, frame->level.discriminator);
    else
        print_field(printer->out, TEXT(":"), frame->level.place.column);
}

static void print_code(const struct printer *printer, const struct answer *answer)
{
    const struct style *style = printer->style;
    struct buffer *out = printer->out;
    struct llvm_frame frame = llvm_frame_first(printer, answer);
    do {
        if (style->functions) {
            if (style->pretty && !frame.level.is_innermost)
                BUFFER_ADD(out, " (inlined by) ");
            print_name(printer, frame.name);
            buffer_add(out, style->pretty ? TEXT(" at ") : TEXT("\n"));
        }
        (style->llvm.is_verbose ? print_verbosely : print_briefly)(printer, &frame);
        buffer_add_char(out, '\n');
        if (!style->llvm.is_verbose)
            llvm_add_context(printer, out, frame.level.place);
    } while (llvm_frame_next(printer, answer, &frame));
}

static void print_data(const struct printer *printer, struct llvm_data data)
{
    struct buffer *out = printer->out;
    print_name(printer, data.name);
    buffer_add_char(out, '\n');
    buffer_add_decimal(out, data.start);
    buffer_add_char(out, ' ');
    buffer_add_decimal(out, data.size);
    buffer_add_char(out, '\n');
    if (data.declaration.file)
        print_whole_path(printer, data.declaration.file);
    else
        print_either_file(printer, data.file_from, nullptr);
    if (data.file_from || data.declaration.file)
        print_field(out, TEXT(":"), data.declaration.line);
    else
        BUFFER_ADD(out, ":?");
    buffer_add_char(out, '\n');
}

static void print_maybe(struct buffer *out, struct maybe number, char ending)
{
    if (number.is_known)
        buffer_add_signed(out, (int64_t)number.value);
    else
        BUFFER_ADD(out, "??");
    buffer_add_char(out, ending);
}

static void print_plain_line(struct buffer *out, const char *name)
{
    buffer_add_printable(out, text_of(name && *name ? name : "??"));
    buffer_add_char(out, '\n');
}

static void print_locals(const struct printer *printer, struct locals locals)
{
    struct buffer *out = printer->out;
    if (locals.count == 0)
        BUFFER_ADD(out, "??\n");
    for (size_t i = 0; i < locals.count; i++) {
        const struct local *local = &locals.items[i];
        print_plain_line(out, local->function);
        print_plain_line(out, local->name);
        print_file(printer, local->declaration.file);
        print_line_and_column(printer, local->declaration);
        buffer_add_char(out, '\n');
        print_maybe(out, local->frame_offset, ' ');
        print_maybe(out, local->size, ' ');
        print_maybe(out, local->tag_offset, '\n');
    }
}

static void print_record(struct printer *printer, const struct request *request)
{
    struct buffer *out = printer->out;
    if (request->is_bad) {
        /* Callers such as perf count on this echo to find the end of a reply. */
        buffer_add_printable(out, request->input);
        buffer_add_char(out, '\n');
        return;
    }
    if (printer->style->addresses) {
        BUFFER_ADD(out, "0x");
        buffer_add_hex(out, request->shown, 0);
        buffer_add(out, printer->style->pretty ? TEXT(": ") : TEXT("\n"));
    }
    const struct answer answer = printer_answer(printer, request);
    if (request->question == ASK_LOCALS)
        print_locals(printer, request_extra(printer->batch, request).locals);
    else if (request->question == ASK_DATA)
        print_data(printer, llvm_data_of(printer, request, &answer));
    else
        print_code(printer, &answer);
    if (!printer->style->llvm.gnu_places)
        buffer_add_char(out, '\n');
}

static struct needs needs(const struct style *style)
{
    const bool has_declarations = style->llvm.plain_names || style->llvm.is_verbose;
    return (struct needs){has_declarations ? DETAIL_DECLARATIONS : DETAIL_FRAMES, .symbols = true,
                          .wording = {style->functions ? style->demangling : DEMANGLE_NONE, false}};
}

const struct report llvm_report = {needs, buffer_add_printable, .print_record = print_record};
