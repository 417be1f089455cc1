#include "input/symbol_names.h"

#include "base/table.h"

enum { SYMBOLS_PER_SHARE = 512 };

/* By a 64-bit hash alone, to spare keeping every demangled name. */
struct symbol_names {
    struct table by_hash;
};

struct hashing {
    const struct symbols *symbols;
    enum demangling how;
    uint64_t *hashes;
};

static struct text without_version(struct text name)
{
    return text_take_field(&name, '@');
}

static void hash_share(void *context, size_t share, struct worker *worker)
{
    const struct hashing *hashing = context;
    ARENA_SCOPE(&worker->scratch);
    struct buffer mangled = {.arena = &worker->scratch}, spelt = mangled;
    for (size_t i = share * SYMBOLS_PER_SHARE;
         i < (share + 1) * SYMBOLS_PER_SHARE && i < hashing->symbols->count; i++) {
        struct text name = without_version(text_of(hashing->symbols->all[i].name.text));
        if (hashing->how != DEMANGLE_NONE) {
            mangled.count = spelt.count = 0;
            buffer_add(&mangled, name);
            buffer_add_char(&mangled, '\0');
            demangle(&spelt, mangled.items, hashing->how);
            name = buffer_text(&spelt);
        }
        hashing->hashes[i] = text_hash(name);
    }
}

static struct symbol_names *index_names(struct module *module, enum demangling how)
{
    struct worker *worker = module->context->worker;
    module_prepare(module);
    const struct symbols *symbols = module_symbols(module, worker);
    ARENA_SCOPE(&worker->scratch);
    struct hashing hashing = {symbols, how,
                              ARENA_ARRAY(&worker->scratch, uint64_t, symbols->count)};
    pool_for(worker, symbols->count / SYMBOLS_PER_SHARE + 1, hash_share, &hashing);

    /* Backwards, so that each list ends up in order. */
    struct symbol_names *names = ARENA_ZEROS(&worker->lasting, struct symbol_names, 1);
    struct namesake *nodes = ARENA_ARRAY(&worker->lasting, struct namesake, symbols->count);
    table_reserve(&names->by_hash, symbols->count, &worker->lasting);
    for (size_t i = symbols->count; i-- > 0;) {
        struct namesake *head = table_find(&names->by_hash, hashing.hashes[i]);
        if (head)
            nodes[i] = *head;
        *(head ?: &nodes[i]) =
            (struct namesake){&symbols->all[i], head ? &nodes[i] : NULL, symbols->all[i].address};
        if (!head)
            table_add(&names->by_hash, hashing.hashes[i], &nodes[i], &worker->lasting);
    }
    return names;
}

const struct namesake *symbols_named(struct module *module, struct text name, enum demangling how)
{
    if (!module->symbol_names[how])
        module->symbol_names[how] = index_names(module, how);
    return table_find(&module->symbol_names[how]->by_hash, text_hash(without_version(name)));
}

const struct namesake *symbols_named_anyhow(struct module *module, struct text name)
{
    /* An index of demangled names is dear: try the likelier one first. */
    const bool has_parameters = text_find(name, TEXT(")")) != NULL;
    return symbols_named(module, name, DEMANGLE_NONE)
               ?: symbols_named(module, name, has_parameters ? DEMANGLE_FULL : DEMANGLE_BARE)
               ?: has_parameters ? symbols_named(module, name, DEMANGLE_BARE) : NULL;
}

const struct symbol *namesake_choose(const struct namesake *first, struct text name)
{
    const struct text version = text_after(name, without_version(name).size);
    const struct symbol *fallback = first && version.size == 0 ? first->symbol : NULL;
    for (const struct namesake *namesake = first; namesake; namesake = namesake->next) {
        const struct text own = text_of(strchrnul(namesake->symbol->name.text, '@'));
        if (text_equals(own, version))
            return namesake->symbol;
        if (fallback && text_starts_with(own, TEXT("@@")))
            fallback = namesake->symbol;
    }
    return fallback;
}

const struct symbol *namesake_with_size(const struct module *module, const struct namesake *first,
                                        uint64_t size)
{
    /* The kernel knows no sizes: it prints the distance to the next symbol. */
    const struct symbol *near = NULL;
    for (const struct namesake *namesake = first; namesake; namesake = namesake->next) {
        const struct symbol *symbol = namesake->symbol;
        const uint64_t next = symbols_next_address(module->symbols, symbol->address);
        if (size == next - symbol->address || size == symbol->size)
            return symbol;
        /* What follows the last one in a section is only settled as the module is loaded. */
        const struct placed_section *section = layout_find(&module->layout, symbol->address);
        if (!near && size > symbol->size &&
            (size < next - symbol->address || !section || next >= section->end))
            near = symbol;
    }
    return near;
}
