/* llvm-symbolizer's input: [CODE|DATA|FRAME] [MODULE] ADDRESS. Every line gets a reply. */
#include "filter/records.h"
#include "input/syntax.h"
#include "output/formats.h"

static enum llvm_request take_command(struct text *text)
{
    if (text_take(text, TEXT("DATA ")))
        return LLVM_DATA;
    if (text_take(text, TEXT("FRAME ")))
        return LLVM_FRAME;
    text_take(text, TEXT("CODE "));
    return LLVM_CODE;
}

static const struct module_ref *find_module(struct catalog *catalog, struct text name)
{
    if (text_take(&name, TEXT("BUILDID:")))
        return catalog_find(catalog, TEXT(""), name);
    text_take(&name, TEXT("FILE:"));
    return catalog_find(catalog, name, TEXT(""));
}

/* It counts from the lowest address that the file asks to be loaded at. */
static uint64_t module_address(const struct records *records, const struct request *request)
{
    const struct module *module = request->ref->module;
    const uint64_t address = request->given - records->rules.adjustment;
    if (module && records->rules.from_module_start)
        return address + module->low;
    return request->kind == LLVM_DATA ? address : records_foreign_address(records, module, address);
}

static void take(struct filter *filter, const struct line *line, struct batch *batch)
{
    const struct records *records = (const struct records *)filter;
    if (line->kind == LINE_CONTINUATION)
        return;
    struct request request = {.input = line->text};
    struct text text = text_trim(line->text);
    request.kind = (uint8_t)take_command(&text);
    const bool has_command = text.size < text_trim(line->text).size;
    text = text_trim(text);

    /* Later versions take a module on the line even if an option names one. */
    const struct text fallback = text_of(records->rules.default_module ?: "");
    struct text rest = text;
    const struct text first = syntax_take_quotable(&rest);
    bool (*const parse)(struct text, uint64_t *) =
        records->rules.is_hex ? text_to_hex : text_to_number;
    const bool names_module = fallback.size == 0 || !parse(first, &request.given);
    request.is_bad = names_module && !parse(text_take_word(&rest), &request.given);

    if (request.is_bad && has_command) {
        request.is_bad = false; /* A program that sends commands waits for a whole reply. */
        request.given = 0;
    } else if (request.is_bad) {
        struct text name = fallback.size ? fallback : first;
        text_take(&name, TEXT("FILE:"));
        request.ref = ARENA_NEW(&batch->arena, struct module_ref,
                                .name = arena_string(&batch->arena, name.data, name.size));
    } else {
        request.ref = find_module(records->catalog, names_module ? first : fallback);
        request.address = module_address(records, &request);
    }
    batch->needs.dies |= request.kind == LLVM_FRAME;
    batch_add(batch, request);
}

struct filter *llvm_requests_create(struct catalog *catalog, const struct address_rules *rules,
                                    format_function *format)
{
    return records_create(catalog, rules, format, take);
}
