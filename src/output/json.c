/* Our own JSON: everything that is known about an address, or a stack, on one line. */
#include "base/build_id.h"
#include "base/sort.h"
#include "output/counted.h"
#include "output/crash.h"
#include "output/excerpt.h"
#include "output/json_writer.h"
#include "output/report.h"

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

/* Where we have no symbol, a sample has perf's: only that knows the kernel's, or a JIT's. */
static void write_symbol(struct json *json, const struct answer *answer, const struct site *sampled)
{
    uint64_t offset = answer->symbol ? answer->address - answer->symbol->address : 0;
    bool has_offset = answer->symbol;
    if (!answer->symbol && sampled && sampled->symbol.size) {
        json_open(json, "symbol", '"');
        print_site_symbol(json->printer, sampled, answer);
        json_close(json, '"');
        has_offset = sampled->offset.size && text_to_hex(text_after(sampled->offset, 1), &offset);
    } else {
        json_name(json, "symbol", answer_symbol_name(answer));
    }
    if (has_offset)
        json_number(json, "symbol_offset", (int64_t)offset);
    else
        json_null(json, "symbol_offset");
}

/* SAMPLED is the site of the REQUEST if that is a sample's, and else null. */
static void write_address(struct json *json, struct printer *printer, const struct request *request,
                          bool has_address, const struct site *sampled)
{
    const struct answer answer = printer_answer(printer, request);
    const struct module_ref *ref = request->ref;
    json_open(json, nullptr, '{');
    json_text(json, "input", sampled ? text_trim(sampled->address) : request->input);
    if (sampled && sampled->request != NO_REQUEST && !(ref && ref->name))
        json_text(json, "module", sampled->module);
    else
        json_string(json, "module", ref ? ref->name : nullptr);
    json_string(json, "build_id",
                ref && ref->build_id.size ? build_id_to_hex(ref->build_id).digits : nullptr);
    if (!has_address)
        json_null(json, "address");
    else
        json_address(json, "address", request->address);
    write_symbol(json, &answer, sampled);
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
    write_address(&(struct json){.printer = printer}, printer, request, !request->is_bad, nullptr);
    buffer_add_char(printer->out, '\n');
}

/* Most of a profile's frames are at a site that has just been written, and are copied from there.
 */
static void write_site(struct json *json, struct printer *printer, const struct site *site,
                       bool is_sampled)
{
    struct buffer *out = printer->out;
    const struct pair *memo = is_sampled ? table_find(&printer->memos, site->number) : nullptr;
    const size_t start = out->count + json->has_items;
    if (memo) {
        json_repeat(json, memo->key, memo->value);
        return;
    }
    const struct request *request = site_request(printer->batch, site);
    write_address(json, printer, request,
                  site->request != NO_REQUEST && request->address != NO_ADDRESS,
                  is_sampled ? site : nullptr);
    struct arena *scratch = &printer->worker->scratch;
    if (is_sampled)
        table_add(&printer->memos, site->number,
                  ARENA_NEW(scratch, struct pair, start, out->count - start), scratch);
}

static void write_label(struct json *json, const char *key, struct text value)
{
    if (value.size)
        json_text(json, key, value);
}

static void write_task(struct json *json, const char *key, struct maybe task)
{
    if (!task.is_known)
        return;
    json_open(json, key, '"');
    buffer_add_decimal(json->printer->out, task.value);
    json_close(json, '"');
}

static void write_labels(struct json *json, const struct stack_origin *origin)
{
    json_open(json, "labels", '{');
    write_label(json, "input", text_of(origin->source ?: ""));
    write_label(json, "event", origin->event);
    write_label(json, "command", origin->command);
    write_task(json, "process", origin->process);
    write_task(json, "thread", origin->thread);
    write_label(json, "signal", text_of(origin->signal ?: ""));
    write_label(json, "problem", text_of(origin->problem ?: ""));
    json_close(json, '}');
}

static void print_stack(struct printer *printer, size_t index)
{
    const struct stack *stack = &printer->batch->stacks.all.items[index];
    if (stack->origin->is_aside)
        return;
    struct json json = {.printer = printer};
    json_open(&json, nullptr, '{');
    json_string(&json, "producer", stack->origin->producer);
    if (stack->origin->line)
        json_number(&json, "line", (int64_t)stack->origin->line);
    else
        json_null(&json, "line");
    json_open(&json, "signature", '"');
    buffer_add_hex(printer->out, crash_of(printer, index).signature, 16);
    json_close(&json, '"');
    json_number(&json, "weight", (int64_t)MIN(stack->weight, INT64_MAX));
    write_labels(&json, stack->origin);
    json_open(&json, "addresses", '[');
    const struct frame_span span = stack_frames(printer->batch, index);
    for (const struct stack_frame *frame = span.first; frame < span.end; frame++)
        if (!frame_is_redundant(printer->batch, span, frame))
            write_site(&json, printer, frame->site, stack->origin->kind == STACK_SAMPLE);
    json_close(&json, ']');
    json_close(&json, '}');
    buffer_add_char(printer->out, '\n');
}

const struct report json_report = {needs_all_names, json_escape, .print_record = print_record};
const struct report json_stack_report = {needs_all_names, json_escape, .print_stack = print_stack};
