/* Our own JSON: everything that is known about an address, or a stack, on one line. */
#include "base/build_id.h"
#include "output/crash.h"
#include "output/excerpt.h"
#include "output/json_writer.h"
#include "output/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

static void write_source(struct json *json, struct excerpt excerpt)
{
    if (!excerpt.lines) {
        json_null(json, "source");
        return;
    }
    json_open(json, "source", '{');
    json_number(json, "first_line", excerpt.first);
    json_open(json, "lines", '[');
    for (uint32_t i = 0; i < excerpt.count; i++)
        json_text(json, nullptr, excerpt.lines[i]);
    json_close(json, ']');
    json_close(json, '}');
}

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
    if (json->printer->style->has_context)
        write_source(json, excerpt_around(json->printer, level->place));
    json_close(json, '}');
}

static void write_address(struct json *json, struct printer *printer, const struct request *request,
                          bool has_address)
{
    const struct answer answer = printer_answer(printer, request);
    const struct module_ref *ref = request->ref;
    json_open(json, nullptr, '{');
    json_text(json, "input", request->input);
    json_string(json, "module", ref ? ref->name : nullptr);
    json_string(json, "build_id",
                ref && ref->build_id.size ? build_id_to_hex(ref->build_id).digits : nullptr);
    if (!has_address)
        json_null(json, "address");
    else
        json_address(json, "address", request->address);
    json_name(json, "symbol", answer_symbol_name(&answer));
    if (answer.symbol)
        json_number(json, "symbol_offset", (int64_t)(answer.address - answer.symbol->address));
    else
        json_null(json, "symbol_offset");
    json_string(json, "missing", miss_name(request_miss(printer->batch, request)));

    json_open(json, "frames", '[');
    struct level level = level_first(&answer);
    for (bool more = !answer_is_empty(&answer); more; more = level_next(&level))
        write_frame(json, &answer, &level);
    json_close(json, ']');
    json_close(json, '}');
}

static void print_record(struct printer *printer, const struct request *request)
{
    write_address(&(struct json){.printer = printer}, printer, request, !request->is_bad);
    buffer_add_char(printer->out, '\n');
}

static void write_labels(struct json *json, const struct stack_origin *origin)
{
    char thread[sizeof "4294967295"];
    snprintf(thread, sizeof thread, "%" PRIu32, origin->thread);
    const char *const labels[][2] = {{"input", origin->source},
                                     {"thread", origin->thread ? thread : nullptr},
                                     {"signal", origin->signal},
                                     {"problem", origin->problem}};
    json_open(json, "labels", '{');
    for (size_t i = 0; i < countof(labels); i++)
        if (labels[i][1])
            json_string(json, labels[i][0], labels[i][1]);
    json_close(json, '}');
}

static void print_stack(struct printer *printer, size_t index)
{
    const struct stacks *stacks = &printer->batch->stacks;
    const struct stack *stack = &stacks->all.items[index];
    if (stack->origin->is_aside)
        return;
    char signature[sizeof "0123456789abcdef"];
    snprintf(signature, sizeof signature, "%016" PRIx64, crash_of(printer, index).signature);
    struct json json = {.printer = printer};
    json_open(&json, nullptr, '{');
    json_string(&json, "producer", stack->origin->producer);
    if (stack->origin->source)
        json_number(&json, "line", (int64_t)stack->origin->line);
    else
        json_null(&json, "line");
    json_string(&json, "signature", signature);
    json_number(&json, "weight", (int64_t)MIN(stack->weight, INT64_MAX));
    write_labels(&json, stack->origin);
    json_open(&json, "addresses", '[');
    for (size_t i = stack->first_frame; i < stacks_end_frame(stacks, index); i++) {
        const struct request *request = site_request(printer->batch, stacks->frames.items[i].site);
        write_address(&json, printer, request, request->address != NO_ADDRESS);
    }
    json_close(&json, ']');
    json_close(&json, '}');
    buffer_add_char(printer->out, '\n');
}

const struct report json_report = {needs_all_names, json_escape, .print_record = print_record};
const struct report json_stack_report = {needs_all_names, json_escape, .print_stack = print_stack};
