/* Our own input: addresses, symbols and section offsets, perhaps each with its module. */
#include "filter/records.h"
#include "input/symbol_names.h"
#include "input/syntax.h"
#include "module/build_id.h"

#include <inttypes.h>

enum { MAX_QUOTED_SIZE = 200 };

/* One line, while it is being read. */
struct reading {
    const struct records *list;
    const struct line *line;
    struct batch *batch;
    struct text text; /* All of it, trimmed. */
    size_t first_request;
    const struct module_ref *ref; /* The module that it names; if NULL, */
    struct space *space;          /* this is the default, and may be NULL too. */
};

/* Answers the line with one unknown record, so that the output stays aligned. */
static void refuse(const struct reading *reading, const char *problem, struct text culprit)
{
    const char *option = syntax_suggest_option(reading->text);
    const bool is_cut = culprit.size > MAX_QUOTED_SIZE;
    culprit.size = is_cut ? MAX_QUOTED_SIZE : culprit.size;
    report_error(reading->list->catalog->context->report, "%s:%" PRIu64 ": %s '%.*s%s'%s%s",
                 reading->line->source, reading->line->number, problem, TEXT_ARGUMENTS(culprit),
                 is_cut ? "..." : "", option ? "; use " : "", option ?: "");
    batch_add(reading->batch,
              (struct request){.ref = reading->ref, .input = reading->text, .is_bad = true});
}

static void warn_outside(uint64_t offset, const char *what, struct text name)
{
    report_warning("offset %#" PRIx64 " lies outside %s '%.*s'", offset, what,
                   TEXT_ARGUMENTS(name));
}

static uint64_t address_in_section(const struct placed_section *section, uint64_t offset)
{
    if (offset >= section->end - section->start)
        warn_outside(offset, "section", text_of(section->name));
    return section->start + offset;
}

/* Adds a request for an ADDRESS that is already the module's own. */
static void add_in_module(const struct reading *reading, const struct module *module,
                          uint64_t address)
{
    const uint64_t given =
        reading->space ? space_address(reading->space, module, address) : address;
    batch_add(reading->batch, (struct request){reading->ref ?: &module->self,
                                               address - reading->list->rules.return_addresses,
                                               given, .input = reading->text});
}

static void add_number(const struct reading *reading, uint64_t number, struct text input)
{
    const struct address_rules *rules = &reading->list->rules;
    if (reading->list->section && !reading->ref)
        number = address_in_section(reading->list->section, number);
    struct request request = {reading->ref, number - rules->return_addresses, number, input,
                              .slot = 0};
    if (reading->space)
        request.ref = space_find(reading->space, &request.address);

    const struct module *module = request.ref ? request.ref->module : NULL;
    if (module && rules->has_load_address)
        request.address = request.address < rules->load_address
                              ? UINT64_MAX
                              : request.address - rules->load_address + module->low;
    if (module && rules->file_offsets &&
        !module_address_of_offset(module, request.address, &request.address))
        request.address = UINT64_MAX;
    batch_add(reading->batch, request);
}

static void add_numbers(const struct reading *reading, struct text text)
{
    struct text token;
    for (uint64_t number = 0; syntax_take_number(&text, &token, &number);) {
        /* JSON repeats a whole line that makes one record, module and all. */
        const bool is_alone =
            text.size == 0 && (reading->batch->requests.count == reading->first_request);
        add_number(reading, number, is_alone ? reading->text : token);
    }
}

/* The modules in which the line's name may be: a sequence that ends in NULL. */
static struct module *candidate(const struct reading *reading, size_t *index)
{
    if (reading->ref)
        return (*index)++ == 0 ? reading->ref->module : NULL;
    while (*index < reading->space->modules.count) {
        struct module *module = reading->space->modules.items[(*index)++];
        if (module_open(module))
            return module;
    }
    return NULL;
}

static bool add_symbol(const struct reading *reading, const struct address_syntax *syntax,
                       const struct namesake *(*find)(struct module *, struct text))
{
    size_t index = 0;
    for (struct module *module = candidate(reading, &index); module;
         module = candidate(reading, &index)) {
        const struct namesake *first = find(module, syntax->name);
        const struct symbol *symbol =
            (syntax->has_size ? namesake_with_size(module, first, syntax->size) : NULL)
                ?: namesake_choose(first, syntax->name);
        if (!symbol)
            continue;
        /* A return address may lie just past the end. */
        if (symbol->size && syntax->offset >= symbol->size + reading->list->rules.return_addresses)
            warn_outside(syntax->offset, "contents of", syntax->name);
        add_in_module(reading, module, symbol->address + syntax->offset);
        return true;
    }
    return false;
}

static const struct namesake *find_mangled(struct module *module, struct text name)
{
    return symbols_named(module, name, DEMANGLE_NONE);
}

static void add_section_offset(const struct reading *reading, const struct address_syntax *syntax)
{
    if (!reading->ref && !reading->space->is_one_file) {
        refuse(reading, "exactly one module is needed for the section", syntax->name);
        return;
    }
    const struct module *module = candidate(reading, &(size_t){0});
    const struct placed_section *section = layout_find_named(&module->layout, syntax->name);
    if (section)
        add_in_module(reading, module, address_in_section(section, syntax->offset));
    else
        refuse(reading, "cannot find section", syntax->name);
}

/* Extends a path over the blanks that it has, if that makes it the name of a file. */
static struct text extend_path(struct catalog *catalog, struct text path, struct text *rest)
{
    const size_t max_blanks = 16;
    struct text after = *rest;
    for (size_t blanks = 0; blanks < max_blanks && !catalog_has_file(catalog, path); blanks++) {
        const struct text longer = text_between(path.data, text_end(text_take_word(&after)));
        if (after.size == 0)
            break;
        if (catalog_has_file(catalog, longer)) {
            *rest = after;
            return longer;
        }
    }
    return path;
}

static void read_addresses(struct reading *reading)
{
    struct catalog *catalog = reading->list->catalog;
    struct text text = reading->text;
    struct module_syntax named = syntax_take_module(&text);
    if (named.path.data == reading->text.data && text_find(text, TEXT(" ")))
        named.path = extend_path(catalog, named.path, &text);
    const struct address_syntax syntax = syntax_parse_address(text);
    if (syntax.kind == ADDRESS_INVALID) {
        refuse(reading, "not an address:", text);
        return;
    }
    if (named.build_id.size && !build_id_from_hex(&(struct build_id){0}, named.build_id)) {
        refuse(reading, "not a build ID:", named.build_id);
        return;
    }
    if (syntax.kind != ADDRESS_NUMBERS && !syntax.has_size &&
        syntax_suggest_option(reading->text)) {
        refuse(reading, "not an address:", reading->text);
        return;
    }

    if (named.path.size || named.build_id.size)
        reading->ref = catalog_find(catalog, named.path, named.build_id);
    else
        reading->space = catalog_default_space(catalog);
    if (syntax.kind == ADDRESS_NUMBERS)
        add_numbers(reading, text);
    else if (reading->ref ? !reading->ref->module : !reading->space)
        batch_add(reading->batch, (struct request){.ref = reading->ref, .input = reading->text});
    else if (syntax.kind == ADDRESS_SECTION)
        add_section_offset(reading, &syntax);
    else if (!add_symbol(reading, &syntax, find_mangled) &&
             !add_symbol(reading, &syntax, symbols_named_anyhow))
        refuse(reading, "cannot find symbol", syntax.name);
}

static void take(struct filter *filter, const struct line *line, struct batch *batch)
{
    struct reading reading = {(struct records *)filter, line, batch, text_trim(line->text),
                              .first_request = batch->requests.count};
    uint64_t number = 0;
    if (line->kind == LINE_TOO_LONG) {
        reading.text = (struct text){line->text.data, MAX_QUOTED_SIZE + 1};
        refuse(&reading, "line longer than 1 MiB:", reading.text);
    } else if (line->kind == LINE_CONTINUATION) {
        return;
    } else if (text_to_hex(reading.text, &number)) {
        reading.space = catalog_default_space(reading.list->catalog);
        add_number(&reading, number, reading.text);
    } else if (!syntax_is_void(reading.text)) {
        read_addresses(&reading);
    }
}

struct filter *address_list_create(struct catalog *catalog, const struct address_rules *rules,
                                   format_function *format)
{
    return records_create(catalog, rules, format, take);
}
