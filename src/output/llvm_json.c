/* llvm-symbolizer's JSON, to the byte. It has an empty string for whatever is unknown. */
#include "output/json_writer.h"
#include "output/llvm_reply.h"
#include "output/report.h"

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

static void write_source(struct json *json, struct place place)
{
    struct buffer source = {.arena = &json->printer->worker->scratch};
    ARENA_SCOPE(source.arena);
    llvm_add_context(json->printer, &source, place);
    if (source.count)
        json_text(json, "Source", buffer_text(&source));
}

static void write_code(struct json *json, const struct answer *answer)
{
    json_open(json, "Symbol", '[');
    struct llvm_frame frame = llvm_frame_first(json->printer, answer);
    do {
        const struct place declaration = llvm_frame_declaration(&frame);
        json_open(json, nullptr, '{');
        json_number(json, "Column", frame.level.place.column);
        json_number(json, "Discriminator", frame.level.discriminator);
        if (frame.file_from)
            json_string(json, "FileName", frame.file_from->file);
        else
            write_file(json, "FileName", frame.level.place.file);
        write_name(json, "FunctionName", frame.name);
        json_number(json, "Line", frame.level.place.line);
        write_source(json, frame.level.place);
        write_maybe(json, "StartAddress", frame.start);
        write_file(json, "StartFileName", declaration.file);
        json_number(json, "StartLine", declaration.line);
        json_close(json, '}');
    } while (llvm_frame_next(json->printer, answer, &frame));
    json_close(json, ']');
}

static void write_data(struct json *json, struct llvm_data data)
{
    json_open(json, "Data", '{');
    write_name(json, "Name", data.name);
    json_address(json, "Size", data.size);
    json_address(json, "Start", data.start);
    json_close(json, '}');
}

static void write_locals(struct json *json, struct locals locals)
{
    json_open(json, "Frame", '[');
    for (size_t i = 0; i < locals.count; i++) {
        const struct local *local = &locals.items[i];
        json_open(json, nullptr, '{');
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
    json_open(json, nullptr, '{');
    if (!request->is_bad)
        json_address(json, "Address", request->shown);
    if (request->is_bad)
        write_error(json, "unable to parse arguments: ", request->input);
    else if (!has_module)
        write_error(json, "No such file or directory", TEXT(""));
    else if (request->question == ASK_DATA)
        write_data(json, llvm_data_of(json->printer, request, answer));
    else if (request->question == ASK_LOCALS)
        write_locals(json, request_extra(json->printer->batch, request).locals);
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
        json_open(&json, nullptr, '[');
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
    return (struct needs){DETAIL_DECLARATIONS, .symbols = true,
                          .wording = {style->demangling, false}};
}

const struct report llvm_json_report = {needs, json_escape, .print_record = print_json_record};
