/* llvm-symbolizer's output, to the byte: as text in its LLVM and GNU styles, and as JSON. */
#include "output/json_writer.h"
#include "output/report.h"

/* A level, with the fields that llvm-symbolizer gives it. */
struct llvm_frame {
    struct level level;
    struct name *name;
    const struct symbol *file_from; /* With no place, a symbol that knows its file. */
};

static struct llvm_frame frame_at(const struct style *style, const struct answer *answer,
                                  struct level level)
{
    struct llvm_frame frame = {.level = level};
    if (!style->functions)
        return frame;
    if (style->llvm.plain_names) {
        frame.name = level_name(answer, &level, NAME_PLAIN);
        return frame;
    }
    /* Asked for no inlines, it gives the innermost line but the outermost name. */
    if (!style->inlines && !style->llvm.gnu_places)
        level = level_last(answer);
    frame.name = level_name(answer, &level, NAME_AS_LINKER);
    if (!place_is_known(frame.level.place) && !level_is_inlined(&level) && answer->symbol &&
        answer->symbol->file)
        frame.file_from = answer->symbol;
    return frame;
}

static bool next_frame(const struct style *style, const struct answer *answer,
                       struct llvm_frame *frame)
{
    struct level level = frame->level;
    if (!style->inlines || !level_next(&level))
        return false;
    *frame = frame_at(style, answer, level);
    return true;
}

static void print_code(const struct printer *printer, const struct answer *answer)
{
    const struct style *style = printer->style;
    struct buffer *out = printer->out;
    struct llvm_frame frame = frame_at(style, answer, level_first(answer));
    do {
        if (style->functions) {
            if (style->pretty && !frame.level.is_innermost)
                BUFFER_ADD(out, " (inlined by) ");
            print_name(printer, frame.name);
            buffer_add(out, style->pretty ? TEXT(" at ") : TEXT("\n"));
        }
        if (frame.file_from)
            print_symbol_file(printer, frame.file_from);
        else
            print_file(printer, frame.level.place.file);
        buffer_add_char(out, ':');
        buffer_add_decimal(out, frame.level.place.line);
        if (style->llvm.gnu_places) {
            print_discriminator(printer, frame.level.discriminator);
        } else {
            buffer_add_char(out, ':');
            buffer_add_decimal(out, frame.level.place.column);
        }
        buffer_add_char(out, '\n');
    } while (next_frame(style, answer, &frame));
}

static void print_data(const struct printer *printer, const struct answer *answer)
{
    print_name(printer, answer_symbol_name(answer));
    buffer_add_char(printer->out, '\n');
    buffer_add_decimal(printer->out, answer->symbol ? answer->symbol->address : 0);
    buffer_add_char(printer->out, ' ');
    buffer_add_decimal(printer->out, answer->symbol ? answer->symbol->size : 0);
    buffer_add_char(printer->out, '\n');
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
        print_locals(printer, request_locals(printer->batch, request));
    else
        (request->question == ASK_CODE ? print_code : print_data)(printer, &answer);
    if (!printer->style->llvm.gnu_places)
        buffer_add_char(out, '\n');
}

/* Its JSON has an empty string for whatever is unknown. */

static void write_name(struct json *json, const char *key, struct name *name)
{
    if (name)
        json_name(json, key, name);
    else
        json_string(json, key, "");
}

static void write_file(struct json *json, const char *key, struct source_file *file)
{
    if (file)
        json_file(json, key, file);
    else
        json_string(json, key, "");
}

static void write_maybe(struct json *json, const char *key, struct maybe number)
{
    if (number.is_known)
        json_address(json, key, number.value);
    else
        json_string(json, key, "");
}

static struct maybe start_of(const struct style *style, const struct answer *answer,
                             const struct level *level)
{
    const bool by_symbol = answer->symbol && style->functions && !style->llvm.plain_names &&
                           (!style->inlines || !level_is_inlined(level));
    if (by_symbol)
        return (struct maybe){true, answer->symbol->address};
    return level->frame ? (struct maybe){level->frame->has_low_pc, level->frame->low_pc}
                        : (struct maybe){0};
}

static void write_code(struct json *json, const struct answer *answer)
{
    const struct style *style = json->printer->style;
    json_open(json, "Symbol", '[');
    struct llvm_frame frame = frame_at(style, answer, level_first(answer));
    do {
        const struct place declaration =
            frame.level.frame ? frame.level.frame->function->declaration : (struct place){0};
        json_open(json, NULL, '{');
        json_number(json, "Column", frame.level.place.column);
        json_number(json, "Discriminator", frame.level.discriminator);
        if (frame.file_from)
            json_string(json, "FileName", frame.file_from->file);
        else
            write_file(json, "FileName", frame.level.place.file);
        write_name(json, "FunctionName", frame.name);
        json_number(json, "Line", frame.level.place.line);
        write_maybe(json, "StartAddress", start_of(style, answer, &frame.level));
        write_file(json, "StartFileName", declaration.file);
        json_number(json, "StartLine", declaration.line);
        json_close(json, '}');
    } while (next_frame(style, answer, &frame));
    json_close(json, ']');
}

static void write_data(struct json *json, const struct answer *answer)
{
    json_open(json, "Data", '{');
    write_name(json, "Name", answer_symbol_name(answer));
    json_address(json, "Size", answer->symbol ? answer->symbol->size : 0);
    json_address(json, "Start", answer->symbol ? answer->symbol->address : 0);
    json_close(json, '}');
}

static void write_locals(struct json *json, struct locals locals)
{
    json_open(json, "Frame", '[');
    for (size_t i = 0; i < locals.count; i++) {
        const struct local *local = &locals.items[i];
        json_open(json, NULL, '{');
        write_file(json, "DeclFile", local->declaration.file);
        json_number(json, "DeclLine", local->declaration.line);
        if (local->frame_offset.is_known)
            json_number(json, "FrameOffset", (int64_t)local->frame_offset.value);
        json_string(json, "FunctionName", local->function ?: "");
        json_string(json, "Name", local->name ?: "");
        write_maybe(json, "Size", local->size);
        write_maybe(json, "TagOffset", local->tag_offset);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_error(struct json *json, const char *message, struct text detail)
{
    AUTO_FREE char *whole = string_format("%s%.*s", message, TEXT_ARGUMENTS(detail));
    json_open(json, "Error", '{');
    json_string(json, "Message", whole);
    json_close(json, '}');
}

/* Its keys are in alphabetical order. */
static void write_reply(struct json *json, const struct request *request,
                        const struct answer *answer)
{
    const bool has_module = !request->is_bad && ref_module(request->ref);
    json_open(json, NULL, '{');
    if (!request->is_bad)
        json_address(json, "Address", request->shown);
    if (request->is_bad)
        write_error(json, "unable to parse arguments: ", request->input);
    else if (!has_module)
        write_error(json, "No such file or directory", TEXT(""));
    else if (request->question == ASK_DATA)
        write_data(json, answer);
    else if (request->question == ASK_LOCALS)
        write_locals(json, request_locals(json->printer->batch, request));
    json_string(json, "ModuleName", request->ref && request->ref->name ? request->ref->name : "");
    if (has_module && request->question == ASK_CODE)
        write_code(json, answer);
    json_close(json, '}');
}

static void print_json_record(struct printer *printer, const struct request *request)
{
    /* The replies to arguments make one array. */
    const struct batch *batch = printer->batch;
    const bool in_array = printer->style->llvm.in_array;
    const size_t index = (size_t)(request - batch->requests.items);
    const bool is_inside = in_array && batch->earlier_requests + index > 0;
    struct json json = {printer, printer->style->pretty, .depth = is_inside,
                        .has_items = is_inside};
    if (in_array && !is_inside)
        json_open(&json, NULL, '[');
    const struct answer answer = printer_answer(printer, request);
    write_reply(&json, request, &answer);
    if (in_array && !(batch->is_last && index + 1 == batch->requests.count))
        return;
    if (in_array)
        json_close(&json, ']');
    buffer_add_char(printer->out, '\n');
}

static struct needs needs(const struct style *style)
{
    return (struct needs){style->llvm.plain_names ? DETAIL_DECLARATIONS : DETAIL_FRAMES,
                          .symbols = true};
}

static struct needs json_needs(const struct style *style)
{
    (void)style;
    return (struct needs){DETAIL_DECLARATIONS, .symbols = true};
}

const struct report llvm_report = {needs, buffer_add_printable, .print_record = print_record};
const struct report llvm_json_report = {json_needs, json_escape, .print_record = print_json_record};
