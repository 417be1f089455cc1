/* Our own JSON: everything that is known about an address, on one line. */
#include "base/build_id.h"
#include "output/json_writer.h"
#include "output/report.h"

static void write_frame(struct json *json, const struct answer *answer, const struct level *level)
{
    const struct function *function = level->frame ? level->frame->function : nullptr;
    json_open(json, nullptr, '{');
    json_name(json, "function", readable_level_name(json->printer, answer, level, NAME_AS_SOURCE));
    json_string(json, "linkage_name",
                function && function->has_linkage_name ? function->name->text : nullptr);
    json_file(json, "file", level->place.file);
    json_number(json, "line", level->place.line);
    json_number(json, "column", level->place.column);
    json_number(json, "discriminator", level->discriminator);
    json_close(json, '}');
}

static void print_record(struct printer *printer, const struct request *request)
{
    const struct answer answer = printer_answer(printer, request);
    const struct module_ref *ref = request->ref;
    struct json json = {.printer = printer};
    json_open(&json, nullptr, '{');
    json_text(&json, "input", request->input);
    json_string(&json, "module", ref ? ref->name : nullptr);
    json_string(&json, "build_id",
                ref && ref->build_id.size ? build_id_to_hex(ref->build_id).digits : nullptr);
    if (request->is_bad)
        json_null(&json, "address");
    else
        json_address(&json, "address", request->address);
    json_name(&json, "symbol", answer_symbol_name(&answer));
    if (answer.symbol)
        json_number(&json, "symbol_offset", (int64_t)(answer.address - answer.symbol->address));
    else
        json_null(&json, "symbol_offset");
    json_string(&json, "missing", miss_name(request_miss(printer->batch, request)));

    json_open(&json, "frames", '[');
    struct level level = level_first(&answer);
    for (bool more = !answer_is_empty(&answer); more; more = level_next(&level))
        write_frame(&json, &answer, &level);
    json_close(&json, ']');
    json_close(&json, '}');
    buffer_add_char(printer->out, '\n');
}

const struct report json_report = {needs_all_names, json_escape, .print_record = print_record};
