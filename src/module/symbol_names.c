#include "module/symbol_names.h"

enum { SYMBOLS_PER_PART = 512 };

/* One for each symbol. The first with each name is in the table, and starts the list. */
struct named_symbol {
    struct text name;
    struct symbol_match match;
};

struct symbol_names {
    struct table by_name;
    const struct named_symbol *all;
};

struct spelling_job {
    const struct symbols *symbols;
    enum demangling how;
    const struct shared_arena *memory;
    struct named_symbol *named;
    uint64_t *hashes;
};

struct text symbol_without_version(struct text name)
{
    return text_take_field(&name, '@');
}

static void spell_part(void *context, size_t first, size_t end, struct worker *worker)
{
    const struct spelling_job *job = context;
    ARENA_SCOPE(&worker->scratch);
    struct buffer mangled = {.arena = &worker->scratch}, spelt = mangled;
    for (size_t i = first; i < end; i++) {
        const struct symbol *symbol = &job->symbols->all[i];
        struct text name = symbol_without_version(text_of(symbol->name.text));
        if (job->how != DEMANGLE_NONE) {
            mangled.count = spelt.count = 0;
            buffer_add(&mangled, name);
            buffer_add_char(&mangled, '\0');
            demangle(&spelt, mangled.items, job->how);
            if (!text_equals(name, buffer_text(&spelt)))
                name = arena_text(shared_arena_part(job->memory, worker), buffer_text(&spelt));
        }
        job->named[i] = (struct named_symbol){name, {symbol, nullptr, symbol->address}};
        job->hashes[i] = text_hash(name);
    }
}

struct symbol_names *symbol_names_create(const struct symbols *symbols, enum demangling how,
                                         const struct shared_arena *memory, struct worker *worker)
{
    struct arena *arena = shared_arena_part(memory, worker);
    ARENA_SCOPE(&worker->scratch);
    struct spelling_job job = {symbols, how, memory,
                               ARENA_ARRAY(arena, struct named_symbol, symbols->count),
                               ARENA_ARRAY(&worker->scratch, uint64_t, symbols->count)};
    pool_for_parts(worker, symbols->count, SYMBOLS_PER_PART, spell_part, &job);

    /* Backwards, each taking the head of its list, so that the lists end up in order. */
    struct symbol_names *names = ARENA_ZEROS(arena, struct symbol_names, 1);
    names->all = job.named;
    table_reserve(&names->by_name, symbols->count, arena);
    for (size_t i = symbols->count; i-- > 0;) {
        struct named_symbol *own = &job.named[i];
        struct named_symbol *head = table_find_text(&names->by_name, job.hashes[i], own->name);
        if (!head) {
            table_add(&names->by_name, job.hashes[i], own, arena);
            continue;
        }
        const struct symbol_match first = {own->match.symbol, &own->match, own->match.address};
        own->match = head->match;
        head->match = first;
    }
    return names;
}

const struct symbol_match *symbol_names_find(const struct symbol_names *names, struct text name)
{
    name = symbol_without_version(name);
    const struct named_symbol *head = table_find_text(&names->by_name, text_hash(name), name);
    return head ? &head->match : nullptr;
}

struct text symbol_names_spelling(const struct symbol_names *names, size_t index)
{
    return names->all[index].name;
}

const struct symbol *symbol_match_choose(const struct symbol_match *first, struct text name)
{
    const struct text version = text_after(name, symbol_without_version(name).size);
    const struct symbol *fallback = first && version.size == 0 ? first->symbol : nullptr;
    for (const struct symbol_match *match = first; match; match = match->next) {
        const struct text own = text_of(strchrnul(match->symbol->name.text, '@'));
        if (text_equals(own, version))
            return match->symbol;
        if (fallback && text_starts_with(own, TEXT("@@")))
            fallback = match->symbol;
    }
    return fallback;
}

const struct symbol *symbol_match_with_size(const struct symbol_match *first, uint64_t size,
                                            const struct symbols *symbols)
{
    /* The kernel knows no sizes: it prints the distance to the next symbol. */
    const struct symbol *near = nullptr;
    for (const struct symbol_match *match = first; match; match = match->next) {
        const struct symbol *symbol = match->symbol;
        const uint64_t next = symbols_next_in_kallsyms(symbols, symbol->address);
        if (size == next - symbol->address || size == symbol->size)
            return symbol;
        /* What follows the last one in a section is only settled as the module is loaded. */
        const struct placed_section *section = layout_find(symbols->layout, symbol->address);
        if (!near && size > symbol->size &&
            (size < next - symbol->address || !section || next >= section->end))
            near = symbol;
    }
    return near;
}
