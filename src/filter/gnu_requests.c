/* GNU addr2line's input. Every line gets a record, and nothing is an error: its
 * callers send "," or a blank line just to see the unknown record come back. */
#include "filter/records.h"
#include "input/symbol_names.h"
#include "input/syntax.h"

#include <ctype.h>

/* Returns whether TEXT means any address. */
static bool parse(const struct records *records, struct module *module, struct text text,
                  struct request *request)
{
    struct text rest = text;
    const bool is_hex = text_take_hex(&rest, &request->given);
    if (is_hex && (rest.size == 0 || isdigit((unsigned char)text.data[0]))) {
        if (module && module_address_width(module) == 8)
            request->given = (uint32_t)request->given;
        request->address = records_foreign_address(records, module, request->given);
        return true;
    }

    const struct address_syntax syntax = syntax_parse_address(text);
    const struct symbol *symbol =
        module && syntax.kind == ADDRESS_SYMBOL && !text_equals(text, TEXT(","))
            ? namesake_choose(symbols_named_anyhow(module, syntax.name), syntax.name)
            : NULL;
    request->given = request->address = symbol ? symbol->address + syntax.offset : 0;
    return symbol != NULL;
}

static void take(struct filter *filter, const struct line *line, struct batch *batch)
{
    const struct records *records = (const struct records *)filter;
    if (line->kind == LINE_CONTINUATION)
        return;
    struct request request = {.input = text_trim(line->text)};
    struct module *module = catalog_chosen_module(records->catalog);
    request.is_bad = !parse(records, module, request.input, &request);
    request.ref = space_find(records->catalog->space, &request.address);
    batch_add(batch, request);
}

struct filter *gnu_requests_create(struct catalog *catalog, const struct address_rules *rules,
                                   format_function *format)
{
    return records_create(catalog, rules, format, take);
}
