/* usage: engine BINARY SEED
 *
 * Asks the engine for random batches of addresses, and holds each answer against a plain
 * reference that is built on libdw and searches the whole file. The binary must have no
 * discarded or folded code, about which the reference knows nothing. */
#include "base/console.h"
#include "module/catalog.h"
#include "random.h"
#include "resolve/answers.h"
#include "resolve/resolve.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { MAX_DEPTH = 64, BATCHES = 24, ROUNDS_PER_LIFE = 12, MAX_BATCH_SIZE = 60 };

struct subject {
    const char *path;
    uint64_t random;
};

struct die_stack {
    Dwarf_Die dies[MAX_DEPTH];
    size_t depth;
};

/* Sets *FOUND to the functions around the last DIE below PARENT that covers ADDRESS. */
// NOLINTNEXTLINE(misc-no-recursion)
static void search_dies(Dwarf_Die *parent, uint64_t address, struct die_stack *path,
                        struct die_stack *found)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        const size_t depth = path->depth;
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            if (dwarf_haspc(&die, address) != 1 && tag == DW_TAG_subprogram)
                continue;
            path->dies[path->depth++] = die;
            if (dwarf_haspc(&die, address) == 1)
                *found = *path;
        }
        search_dies(&die, address, path, found);
        path->depth = depth;
    }
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &(Dwarf_Attribute){}), &value);
    return value;
}

static void check_place(struct place place, const char *path, uint64_t line, uint64_t column)
{
    assert_non_null(place.file);
    assert_true(text_ends_with(text_of(path), text_of(place.file->name)));
    assert_int_equal(place.line, line);
    assert_int_equal(place.column, column);
}

/* Returns how many frames there are. */
static size_t check_answer(Dwarf *dwarf, const struct answer *answer)
{
    struct die_stack found = {};
    Dwarf_Die root;
    for (Dwarf_CU *unit = nullptr; !found.depth && dwarf_get_units(dwarf, unit, &unit, nullptr,
                                                                   nullptr, &root, nullptr) == 0;)
        search_dies(&root, answer->address, &(struct die_stack){}, &found);

    const struct frame *frame = answer->location->frame;
    for (size_t level = found.depth; level-- > 0; frame = frame->caller) {
        Dwarf_Die *die = &found.dies[level];
        assert_non_null(frame);
        assert_string_equal(frame->name->text, dwarf_diename(die));
        Dwarf_Files *files = nullptr;
        if (level > 0 && dwarf_getsrcfiles(&root, &files, nullptr) == 0)
            check_place(frame->call,
                        dwarf_filesrc(files, number_of(die, DW_AT_call_file), nullptr, nullptr),
                        number_of(die, DW_AT_call_line), number_of(die, DW_AT_call_column));
    }
    assert_null(frame);

    if (found.depth) {
        Dwarf_Line *row = dwarf_getsrc_die(&root, answer->address);
        int line = 0, column = 0;
        unsigned discriminator = 0;
        assert_int_equal(dwarf_lineno(row, &line) | dwarf_linecol(row, &column) |
                             dwarf_linediscriminator(row, &discriminator),
                         0);
        check_place(answer->location->place, dwarf_linesrc(row, nullptr, nullptr), (uint64_t)line,
                    (uint64_t)column);
        assert_int_equal(answer->location->discriminator, discriminator);
    }
    return found.depth;
}

static void batches_agree_with_the_reference(void **state)
{
    struct subject *subject = *state;
    static struct messages messages;
    static struct catalog catalog;
    static struct batch batch;
    messages_init(&messages, false);
    catalog_init(&catalog, &(struct finder){.messages = &messages},
                 pool_create(1 + (uint32_t)random_below(&subject->random, 4)));
    const struct module_ref ref =
        module_ref_of(catalog_open(&catalog, subject->path, &(const char *){}), nullptr);
    const struct placed_section *text = layout_find_named(module_layout(ref.module), TEXT(".text"));
    Dwarf *dwarf = dwarf_begin(open(subject->path, O_RDONLY), DWARF_C_READ);

    batch_init(&batch, (struct needs){.detail = DETAIL_FRAMES}, &catalog);
    size_t deep_stacks = 0;
    for (size_t round = 1; round <= BATCHES; round++) {
        /* Some batches are spread over the file, and some crowd into one function. */
        const uint64_t span = round % 3 ? text->end - text->start : 300;
        const uint64_t start =
            text->start + random_below(&subject->random, text->end - text->start - span + 1);
        for (size_t left = 1 + random_below(&subject->random, MAX_BATCH_SIZE); left > 0; left--)
            batch_add(
                &batch,
                (struct placement){&ref, .address = start + random_below(&subject->random, span)},
                TEXT(""));
        /* A module that has been consumed must answer again as if it were new. */
        batch.is_last = round % ROUNDS_PER_LIFE == 0;
        batch_resolve(&batch);
        for (size_t i = 0; i < batch.requests.count; i++) {
            const struct answer answer = request_answer(&batch, &batch.requests.items[i]);
            deep_stacks += check_answer(dwarf, &answer) > 2;
        }
        batch_clear(&batch);
        catalog_end_batch(&catalog);
    }
    assert_true(deep_stacks > BATCHES);
    assert_false(messages.has_failed);
    dwarf_end(dwarf);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        fatal_usage("usage: engine BINARY SEED");
    struct subject subject = {argv[1], strtoull(argv[2], nullptr, 10)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(batches_agree_with_the_reference, &subject)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
