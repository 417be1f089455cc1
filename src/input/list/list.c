/* Our own input: addresses, symbols and section offsets, perhaps each with its module. */
#include "base/build_id.h"
#include "input/list/syntax.h"
#include "input/reader.h"

#include <inttypes.h>

enum { MAX_QUOTED_SIZE = 200, MAX_BLANKS_IN_PATH = 16 };

struct list_reader {
    struct reader reader;
    struct placer *placer;
    struct messages *messages;
    /* What a number is, but for its value: in a line without a module, and in one with. */
    struct raw_frame bare_number, module_number;
    bool has_suggested;
};

/* One line, while it is being read. */
struct list_line {
    struct list_reader *list;
    const struct line *line;
    struct batch *batch;
    struct text text; /* All of it, trimmed. */
};

/* Answers the line with one unknown record, so that the output stays aligned. */
static void refuse(const struct list_line *at, const struct module_ref *ref, const char *problem,
                   struct text culprit)
{
    const char *option = syntax_suggest_option(at->text);
    const bool is_cut = culprit.size > MAX_QUOTED_SIZE;
    culprit.size = is_cut ? MAX_QUOTED_SIZE : culprit.size;
    message_error(at->list->messages, "%s:%" PRIu64 ": %s '%.*s%s'%s%s", at->line->source,
                  at->line->number, problem, TEXT_ARGUMENTS(culprit), is_cut ? "..." : "",
                  option ? "; use " : "", option ?: "");
    batch_add_bad(at->batch, ref, at->text);
}

/* For an address past the end of a module that can move, if it is where Linux loads those. */
static void suggest_load_address(const struct list_line *at, struct placement placement)
{
    const struct module_ref *ref = placement.ref;
    const bool is_64_bit = ref->address_width == 16;
    if (ref->low == 0 && !ref->is_relocatable && !at->list->has_suggested &&
        (is_64_bit ? placement.address >> 38 && !(placement.address >> 48)
                   : placement.address >> 30 && placement.address < 0xffff0000)) {
        at->list->has_suggested = true;
        message_warning(
            at->list->messages,
            "%s:%" PRIu64 ": %#" PRIx64
            " looks like a run-time address; give --load-address, or for a trace use --annotate",
            at->line->source, at->line->number, placement.shown);
    }
}

static void add(const struct list_line *at, const struct raw_frame *frame, struct text input)
{
    static const char *const problems[] = {
        [NO_SUCH_SYMBOL] = "cannot find symbol",
        [NO_SUCH_SECTION] = "cannot find section",
        [NEEDS_ONE_MODULE] = "exactly one module is needed for the section",
    };
    const struct placement placement = place(at->list->placer, frame);
    if (placement.outcome == PLACED_OUTSIDE)
        message_warning(at->list->messages, "offset %#" PRIx64 " lies outside %s '%.*s'",
                        frame->number,
                        frame->kind == NUMBER_SYMBOL_OFFSET ? "contents of" : "section",
                        TEXT_ARGUMENTS(frame->name));
    if (ref_module(placement.ref) && placement.address > placement.ref->high &&
        frame->kind == NUMBER_ADDRESS)
        suggest_load_address(at, placement);
    if (placement.outcome <= UNPLACED)
        batch_add(at->batch, placement, input);
    else
        refuse(at, frame->module.kind == MODULE_UNNAMED ? nullptr : placement.ref,
               problems[placement.outcome], frame->name);
}

static void add_numbers(const struct list_line *at, struct raw_frame *frame, struct text text)
{
    struct text token;
    /* JSON repeats a whole line that makes one record, module and all. */
    for (bool is_first = true; syntax_take_number(&text, &token, &frame->number); is_first = false)
        add(at, frame, is_first && text.size == 0 ? at->text : token);
}

/* Extends a path over the blanks that it has, if that makes it the name of a file. */
static struct text extend_path(struct placer *placer, struct text path, struct text *rest)
{
    struct text after = *rest;
    for (size_t blanks = 0; blanks < MAX_BLANKS_IN_PATH && !placer_has_file(placer, path);
         blanks++) {
        const struct text longer = text_between(path.data, text_end(text_take_word(&after)));
        if (after.size == 0)
            break;
        if (placer_has_file(placer, longer)) {
            *rest = after;
            return longer;
        }
    }
    return path;
}

static void read_addresses(const struct list_line *at)
{
    struct list_reader *list = at->list;
    struct text text = at->text;
    struct module_syntax named = syntax_take_module(&text);
    if (named.path.data == at->text.data && text_find(text, TEXT(" ")))
        named.path = extend_path(list->placer, named.path, &text);
    const bool is_named = named.path.size || named.build_id.size;
    struct raw_frame *number = is_named ? &list->module_number : &list->bare_number;
    number->module.name = named.path;
    number->module.build_id = named.build_id;

    const struct address_syntax syntax = syntax_parse_address(text);
    if (syntax.kind == ADDRESS_INVALID)
        refuse(at, nullptr, "not an address:", text);
    else if (named.build_id.size && !build_id_from_hex(&(struct build_id){}, named.build_id))
        refuse(at, nullptr, "not a build ID:", named.build_id);
    else if (syntax.kind == ADDRESS_NUMBERS)
        add_numbers(at, number, text);
    else if (!syntax.has_size && syntax_suggest_option(at->text))
        refuse(at, nullptr, "not an address:", at->text);
    else
        add(at,
            &(struct raw_frame){syntax.offset,
                                syntax.kind == ADDRESS_SECTION ? NUMBER_SECTION_OFFSET
                                                               : NUMBER_SYMBOL_OFFSET,
                                number->is_return, number->module, syntax.name,
                                .has_size = syntax.has_size, .size = syntax.size},
            at->text);
}

static void take(struct reader *reader, const struct line *line, struct batch *batch)
{
    struct list_reader *list = (struct list_reader *)reader;
    struct list_line at = {list, line, batch, line->digest ? line->text : text_trim(line->text)};
    if (line->kind == LINE_TOO_LONG) {
        at.text = (struct text){line->text.data, MAX_QUOTED_SIZE + 1};
        refuse(&at, nullptr, "line longer than 1 MiB:", at.text);
    } else if (line->kind == LINE_CONTINUATION) {
        return;
    } else if (line->digest) {
        list->bare_number.number = line->digest->number;
        add(&at, &list->bare_number, at.text);
    } else if (text_to_hex(at.text, &list->bare_number.number)) {
        add(&at, &list->bare_number, at.text);
    } else if (!syntax_is_void(at.text)) {
        read_addresses(&at);
    }
}

struct reader *list_reader_create(const struct reader_setup *setup)
{
    const struct address_rules *rules = setup->rules;
    const struct raw_frame number = {.kind = rules->has_load_address ? NUMBER_FROM_BASE
                                             : rules->file_offsets   ? NUMBER_FILE_OFFSET
                                                                     : NUMBER_ADDRESS,
                                     .is_return = rules->return_addresses ? RETURN_YES : RETURN_NO,
                                     .base = rules->load_address};
    struct list_reader *list = MEMORY_NEW(
        struct list_reader, {take, .batch_size = LIST_BATCH_SIZE, {syntax_digest_hex, nullptr}},
        setup->placer, setup->messages, number, number, false);
    placer_pin(setup->placer, &list->bare_number.module);
    list->module_number.module.kind = MODULE_FILE;
    if (rules->section) {
        placer_require_section(setup->placer, rules->section);
        list->bare_number.kind = NUMBER_SECTION_OFFSET;
        list->bare_number.name = text_of(rules->section);
    }
    list->reader.run_module = frame_verbatim_module(&list->bare_number);
    return &list->reader;
}
