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

static void add_number(struct gnu_reader *gnu, uint64_t number, struct text input,
                       struct batch *batch)
{
    gnu->number.number = number & gnu->mask;
    const struct placement placement = place(gnu->placer, &gnu->number);
    batch_add(batch,
              (struct placement){placement.ref,
                                 placement.outcome == PLACED ? placement.address : NO_ADDRESS,
                                 .shown = gnu->number.number},
              input);
}

static void add_symbol(const struct gnu_reader *gnu, struct text input, struct batch *batch)
{
    const struct address_syntax syntax = syntax_parse_address(input);
    struct placement placement = {.outcome = NO_SUCH_SYMBOL};
    if (syntax.kind == ADDRESS_SYMBOL && !text_equals(input, TEXT(",")))
        placement = place(gnu->placer, &(struct raw_frame){syntax.offset, NUMBER_SYMBOL_OFFSET,
                                                           .name = syntax.name});
    if (placement.outcome == NO_SUCH_SYMBOL)
        batch_add_bad(batch, nullptr, input);
    else
        batch_add(batch, placement, input);
}

static void take(struct reader *reader, const struct line *line, struct batch *batch)
{
    struct gnu_reader *gnu = (struct gnu_reader *)reader;
    if (line->kind == LINE_CONTINUATION)
        return;
    const struct text input = text_trim(line->text);
    struct text rest = input;
    uint64_t number = 0;
    if (line->digest)
        add_number(gnu, line->digest->number, input, batch);
    else if (text_take_hex(&rest, &number) &&
             (rest.size == 0 || isdigit((unsigned char)input.data[0])))
        add_number(gnu, number, input, batch);
    else
        add_symbol(gnu, input, batch);
}

struct reader *gnu_reader_create(const struct reader_setup *setup)
{
    const char *section = setup->rules->section;
    const struct module_ref *program = placer_program(setup->placer);
    if (section)
        placer_require_section(setup->placer, section);
    struct gnu_reader *gnu = MEMORY_NEW(
        struct gnu_reader, {take, .batch_size = LIST_BATCH_SIZE, {syntax_digest_hex, nullptr}},
        setup->placer,
        {.kind = section ? NUMBER_SECTION_OFFSET : NUMBER_OBJECT_ADDRESS,
         .name = text_of(section ?: "")},
        program && program->address_width == 8 ? UINT32_MAX : UINT64_MAX);
    placer_pin(setup->placer, &gnu->number.module);
    gnu->reader.run_module = frame_verbatim_module(&gnu->number);
    return &gnu->reader;
}
