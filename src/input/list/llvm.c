/* llvm-symbolizer's input: [CODE|DATA|FRAME] [MODULE] ADDRESS. Every line gets a reply. */
#include "input/list/syntax.h"
#include "input/reader.h"

struct llvm_reader {
    struct reader reader;
    struct placer *placer;
    const struct address_rules *rules;
    struct text fallback; /* The module that an option names, as a request would; or empty. */
    struct module_claim fallback_claim;
    struct raw_frame frame; /* The last, to spare clearing one for each line. */
};

static enum question take_command(struct text *text)
{
    if (text_take(text, TEXT("DATA ")))
        return ASK_DATA;
    if (text_take(text, TEXT("FRAME ")))
        return ASK_LOCALS;
    text_take(text, TEXT("CODE "));
    return ASK_CODE;
}

static struct module_claim claim_of(struct text name)
{
    if (text_take(&name, TEXT("BUILDID:")))
        return (struct module_claim){.kind = MODULE_FILE, .build_id = name};
    text_take(&name, TEXT("FILE:"));
    return (struct module_claim){.kind = MODULE_FILE, .name = name};
}

/* NAME is null for the module of the option. */
static struct placement locate(struct llvm_reader *llvm, const struct text *name, uint64_t number,
                               enum question question)
{
    struct raw_frame *frame = &llvm->frame;
    frame->number = number - llvm->rules->adjustment;
    if (question == ASK_DATA || !llvm->rules->keeps_tags)
        frame->number = address_untagged(frame->number);
    frame->kind = question == ASK_DATA ? NUMBER_ADDRESS : NUMBER_OBJECT_ADDRESS;
    frame->module = name ? claim_of(*name) : llvm->fallback_claim;
    struct placement placement = place(llvm->placer, frame);
    placement.shown = number;
    return placement;
}

static bool parse(const struct llvm_reader *llvm, struct text text, uint64_t *number)
{
    return (llvm->rules->is_hex ? text_to_hex : text_to_number)(text, number);
}

/* The number in a line that is no more than that, for the module of the option. */
static bool digest_line(void *context, struct text line, union digest *digest, struct worker *)
{
    return parse(context, line, &digest->number);
}

static void take(struct reader *reader, const struct line *line, struct batch *batch)
{
    struct llvm_reader *llvm = (struct llvm_reader *)reader;
    if (line->kind == LINE_CONTINUATION)
        return;
    if (line->digest) {
        batch_add(batch, locate(llvm, nullptr, line->digest->number, ASK_CODE), line->text);
        return;
    }
    struct text text = text_trim(line->text);
    const enum question question = take_command(&text);
    const bool has_command = text.size < text_trim(line->text).size;

    /* Later versions take a module on the line even if an option names one. */
    struct text rest = text_trim(text);
    const struct text first = syntax_take_quotable(&rest);
    uint64_t number = 0;
    const bool names_module = llvm->fallback.size == 0 || !parse(llvm, first, &number);
    const bool is_request = !names_module || parse(llvm, text_take_word(&rest), &number);

    /* A program that sends commands waits for a whole reply, even to one that makes no sense. */
    if (is_request || has_command) {
        const struct placement placement =
            is_request ? locate(llvm, names_module ? &first : nullptr, number, question)
                       : (struct placement){};
        batch_set_question(batch, batch_add(batch, placement, line->text), question);
        return;
    }
    struct text name = llvm->fallback.size ? llvm->fallback : first;
    text_take(&name, TEXT("FILE:"));
    batch_add_bad(
        batch,
        ARENA_NEW(&batch->arena, struct module_ref, .name = arena_text(&batch->arena, name).data),
        line->text);
}

struct reader *llvm_reader_create(const struct reader_setup *setup)
{
    const struct text fallback = text_of(setup->rules->default_module ?: "");
    struct llvm_reader *llvm =
        MEMORY_NEW(struct llvm_reader, {take, .batch_size = LIST_BATCH_SIZE}, setup->placer,
                   setup->rules, fallback, .fallback_claim = claim_of(fallback));
    if (fallback.size) {
        placer_pin(setup->placer, &llvm->fallback_claim);
        llvm->reader.digester = (struct digester){digest_line, llvm};
    }
    return &llvm->reader;
}
