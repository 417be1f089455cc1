/* GNU addr2line's input. Every line gets a record, and nothing is an error: its
 * callers send "," or a blank line just to see the unknown record come back. */
#include "input/list/syntax.h"
#include "input/reader.h"

#include <ctype.h>

struct gnu_reader {
    struct reader reader;
    struct placer *placer;
    struct raw_frame number; /* What every number is, but for its value. */
    uint64_t mask;
};

static struct request number_request(struct gnu_reader *gnu, uint64_t number, struct text input)
{
    gnu->number.number = number & gnu->mask;
    struct placement placement = place(gnu->placer, &gnu->number);
    placement.shown = gnu->number.number;
    placement.address = placement.outcome == PLACED ? placement.address : NO_ADDRESS;
    return request_for(placement, input);
}

static struct request symbol_request(const struct gnu_reader *gnu, struct text input)
{
    const struct address_syntax syntax = syntax_parse_address(input);
    struct placement placement = {.outcome = NO_SUCH_SYMBOL};
    if (syntax.kind == ADDRESS_SYMBOL && !text_equals(input, TEXT(",")))
        placement = place(gnu->placer, &(struct raw_frame){syntax.offset, NUMBER_SYMBOL_OFFSET,
                                                           .name = syntax.name});
    return placement.outcome == NO_SUCH_SYMBOL ? (struct request){.input = input, .is_bad = true}
                                               : request_for(placement, input);
}

static void take(struct reader *reader, const struct line *line, struct batch *batch)
{
    struct gnu_reader *gnu = (struct gnu_reader *)reader;
    if (line->kind == LINE_CONTINUATION)
        return;
    const struct text input = text_trim(line->text);
    struct text rest = input;
    uint64_t number = 0;
    const bool is_number =
        text_take_hex(&rest, &number) && (rest.size == 0 || isdigit((unsigned char)input.data[0]));
    batch_add(batch, is_number ? number_request(gnu, number, input) : symbol_request(gnu, input));
}

struct reader *gnu_reader_create(const struct reader_setup *setup)
{
    const char *section = setup->rules->section;
    const struct module_ref *program = placer_program(setup->placer);
    if (section)
        placer_require_section(setup->placer, section);
    return &MEMORY_NEW(struct gnu_reader, {take, .batch_size = LIST_BATCH_SIZE}, setup->placer,
                       {.kind = section ? NUMBER_SECTION_OFFSET : NUMBER_OBJECT_ADDRESS,
                        .name = text_of(section ?: "")},
                       program && program->address_width == 8 ? UINT32_MAX : UINT64_MAX)
                ->reader;
}
