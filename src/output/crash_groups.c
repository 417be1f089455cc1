/* --format=top for traces and threads: each distinct crash once, the commonest first. */
#include "output/crash.h"
#include "output/levels.h"
#include "output/report.h"

/* What print_stack leaves for the collector, before the text. */
struct heading {
    uint64_t signature, weight, size;
    uint64_t is_thread;
};

struct entry {
    struct heading heading;
    size_t number; /* As they first came. */
    struct text text;
};

struct groups {
    VECTOR(struct entry *) entries;
    struct table by_signature;
    struct arena arena;
};

static void print_stack(struct printer *printer, size_t index)
{
    struct buffer *out = printer->out;
    const struct stack *stack = &printer->batch->stacks.all.items[index];
    const struct stack_origin *origin = stack->origin;
    if (stack->weight == 0)
        return;
    struct heading heading = {crash_of(printer, index).signature, stack->weight, 0,
                              origin->kind == STACK_THREAD};
    const size_t start = out->count;
    buffer_extend(out, sizeof heading);
    if (heading.is_thread) {
        BUFFER_ADD(out, ", first ");
        buffer_add_decimal(out, origin->thread.value);
        print_signal(printer, origin);
    } else {
        BUFFER_ADD(out, ", first at ");
        printer->escape(out, text_of(origin->source));
        buffer_add_char(out, ':');
        buffer_add_decimal(out, origin->line);
    }
    BUFFER_ADD(out, ", signature ");
    buffer_add_hex(out, heading.signature, 16);
    buffer_add_char(out, '\n');
    print_frames(printer, index, false);
    heading.size = out->count - start - sizeof heading;
    memcpy(out->items + start, &heading, sizeof heading);
}

static void collect(void **state, struct text text)
{
    struct groups *groups = *state = *state ?: memory_zeros(sizeof *groups);
    for (struct heading heading; text.size;
         text = text_after(text, sizeof heading + heading.size)) {
        memcpy(&heading, text.data, sizeof heading);
        struct entry *entry = table_find(&groups->by_signature, heading.signature);
        if (entry) {
            entry->heading.weight += heading.weight;
            continue;
        }
        entry = ARENA_NEW(
            &groups->arena, struct entry, heading, groups->entries.count,
            arena_text(&groups->arena, (struct text){text.data + sizeof heading, heading.size}));
        VECTOR_PUSH(&groups->arena, &groups->entries, entry);
        table_add(&groups->by_signature, heading.signature, entry, &groups->arena);
    }
}

static int compare(const void *a, const void *b)
{
    const struct entry *one = *(struct entry *const *)a, *other = *(struct entry *const *)b;
    return one->heading.weight != other->heading.weight
               ? (one->heading.weight < other->heading.weight ? 1 : -1)
               : (one->number > other->number ? 1 : -1);
}

static void print_collected(struct printer *printer, void *state)
{
    struct buffer *out = printer->out;
    struct groups *groups = state;
    if (!groups || groups->entries.count == 0) {
        message_warning(printer->messages, "the input has no stack trace");
        return;
    }
    qsort(groups->entries.items, groups->entries.count, sizeof(struct entry *), compare);
    for (size_t i = 0; i < groups->entries.count; i++) {
        const struct entry *entry = groups->entries.items[i];
        buffer_add(out, i ? TEXT("\n") : TEXT(""));
        buffer_add_decimal(out, entry->heading.weight);
        buffer_add(out, entry->heading.is_thread ? TEXT(" thread") : TEXT(" trace"));
        buffer_add(out, entry->heading.weight > 1 ? TEXT("s") : TEXT(""));
        buffer_add(out, entry->text);
        printer_spill(printer);
    }
}

const struct report crash_groups_report = {needs_all_names, buffer_add_printable,
                                           .print_stack = print_stack, .collect = collect,
                                           .print_collected = print_collected};
