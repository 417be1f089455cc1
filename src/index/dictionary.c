#include "index/dictionary.h"

#include "base/sort.h"
#include "base/table.h"
#include "index/table_write.h"

enum { SHARD_COUNT = 64, FEW_USES = 8 };

/* Each distinct string has one of these, so a key can hold its address. */
struct word {
    struct text text;
    struct entry *function; /* The first with this name to be used. */
};

struct file_key {
    uint64_t traits;
    const struct word *pieces[4];
};

struct function_key {
    uint64_t traits, line;
    struct entry *file;
    struct word *name;
    const struct word *qualified, *plain;
};

typedef VECTOR(struct entry *) entry_vector;

struct dictionary {
    const struct shared_arena *memory;
    struct arena *arena; /* That of the thread that numbers them. */
    struct shared_table words[SHARD_COUNT], entries[SHARD_COUNT];
    entry_vector functions, files; /* By first use. */
};

struct dictionary *dictionary_create(const struct shared_arena *memory, struct worker *worker)
{
    struct arena *arena = shared_arena_part(memory, worker);
    struct dictionary *dictionary = ARENA_NEW(arena, struct dictionary, memory, .arena = arena);
    for (size_t i = 0; i < SHARD_COUNT; i++)
        dictionary->words[i] = dictionary->entries[i] =
            (struct shared_table)SHARED_TABLE_INITIALIZER;
    return dictionary;
}

static struct word *intern(struct dictionary *dictionary, const char *string, struct worker *worker)
{
    const struct text text = text_of(string);
    const uint64_t hash = text_hash(text);
    struct arena *arena = shared_arena_part(dictionary->memory, worker);
    struct shared_table *shard = &dictionary->words[hash % SHARD_COUNT];
    LOCK_SCOPE(&shard->lock);
    return table_find_text(&shard->table, hash, text)
               ?: table_add(&shard->table, hash, ARENA_NEW(arena, struct word, text, nullptr),
                            arena);
}

static struct word *word_for(struct dictionary *dictionary, const char *string,
                             struct worker *worker)
{
    return string ? intern(dictionary, string, worker) : nullptr;
}

static struct entry *entry_for(struct dictionary *dictionary, struct text key,
                               struct worker *worker)
{
    const uint64_t hash = text_hash(key);
    struct arena *arena = shared_arena_part(dictionary->memory, worker);
    struct shared_table *shard = &dictionary->entries[hash % SHARD_COUNT];
    LOCK_SCOPE(&shard->lock);
    return table_find_text(&shard->table, hash, key)
               ?: table_add(&shard->table, hash,
                            ARENA_NEW(arena, struct entry, .key = arena_text(arena, key)), arena);
}

static struct entry *remember(struct glossary *glossary, const void *address, struct text key)
{
    return table_add(&glossary->by_address, (uintptr_t)address,
                     entry_for(glossary->dictionary, key, glossary->worker),
                     &glossary->worker->task);
}

struct entry *glossary_file(struct glossary *glossary, const struct source_file *file)
{
    struct entry *known = file ? table_find(&glossary->by_address, (uintptr_t)file) : nullptr;
    if (known || !file)
        return known;
    /* What comes before an absolute piece is in no path, and would only make a system header differ
     * from one unit to the next. */
    const char *folder = file->name[0] == '/' ? nullptr : file->directory;
    const bool is_whole = (folder ?: file->name)[0] == '/';
    const bool is_first = folder && folder == file->first_directory;
    const char *const pieces[] = {file->name, folder,
                                  is_whole || is_first ? nullptr : file->first_directory,
                                  is_whole ? nullptr : file->unit_directory};
    struct file_key key = {
        .traits = (pieces[1] ? HAS_FOLDER : 0U) | (pieces[2] ? HAS_FIRST_FOLDER : 0U) |
                  (pieces[3] ? HAS_UNIT_FOLDER : 0U) | (is_first ? FOLDER_IS_FIRST : 0U)};
    for (size_t i = 0; i < countof(pieces); i++)
        key.pieces[i] = word_for(glossary->dictionary, pieces[i], glossary->worker);
    return remember(glossary, file, TEXT_OF_OBJECT(key));
}

struct entry *glossary_function(struct glossary *glossary, const struct function *function)
{
    struct entry *known = table_find(&glossary->by_address, (uintptr_t)function);
    if (known)
        return known;
    struct dictionary *dictionary = glossary->dictionary;
    const struct name *name = function->name, *plain = function->plain_name;
    struct function_key key = {
        0,
        function->declaration.line,
        glossary_file(glossary, function->declaration.file),
        word_for(dictionary, name ? name->text : nullptr, glossary->worker),
        word_for(dictionary, name && function->is_qualified ? name->readable : nullptr,
                 glossary->worker),
        word_for(dictionary, plain ? plain->text : nullptr, glossary->worker)};
    key.traits = (name ? HAS_NAME : 0U) | (function->has_linkage_name ? HAS_LINKAGE_NAME : 0U) |
                 (function->is_mangled_language ? IS_MANGLED_LANGUAGE : 0U) |
                 (plain ? HAS_PLAIN_NAME : 0U) | (key.plain == key.name ? NAME_IS_PLAIN : 0U);
    key.plain = key.plain == key.name ? nullptr : key.plain;
    key.qualified = key.qualified == key.name ? nullptr : key.qualified;
    return remember(glossary, function, TEXT_OF_OBJECT(key));
}

static const struct function_key *key_of(const struct entry *function)
{
    return (const struct function_key *)function->key.data;
}

const struct entry *entry_declaring_file(const struct entry *function)
{
    return key_of(function)->file;
}

void dictionary_use_file(struct dictionary *dictionary, struct entry *file)
{
    if (file->uses++ == 0)
        VECTOR_PUSH(dictionary->arena, &dictionary->files, file);
}

void dictionary_use_function(struct dictionary *dictionary, struct entry *function)
{
    if (function->uses++ > 0)
        return;
    VECTOR_PUSH(dictionary->arena, &dictionary->functions, function);
    const struct function_key *key = key_of(function);
    if (key->file)
        dictionary_use_file(dictionary, key->file);
    if (key->name && !key->name->function)
        key->name->function = function;
}

struct entry *dictionary_use_name(struct dictionary *dictionary, const char *name,
                                  struct worker *worker)
{
    const struct function_key key = {HAS_NAME, .name = intern(dictionary, name, worker)};
    if (!key.name->function)
        dictionary_use_function(dictionary, entry_for(dictionary, TEXT_OF_OBJECT(key), worker));
    return key.name->function;
}

/* The commonest first, which gives them short numbers and keeps them in few blocks. The others
 * stay in order, so that those of one stretch of code are together. */
static void assign_numbers(const entry_vector *entries, struct arena *scratch)
{
    ARENA_SCOPE(scratch);
    struct pair *order = ARENA_ARRAY(scratch, struct pair, entries->count);
    for (size_t i = 0; i < entries->count; i++)
        order[i] =
            (struct pair){(uint64_t)__builtin_clzll(entries->items[i]->uses | (FEW_USES - 1)), i};
    sort_pairs(order, entries->count, scratch);
    for (size_t i = 0; i < entries->count; i++)
        entries->items[order[i].value]->number = i;
}

static union cell cell_of(const struct word *word)
{
    return (union cell){.string = word ? word->text.data : ""};
}

static void write_files(const entry_vector *files, struct draft *draft, struct worker *worker)
{
    ARENA_SCOPE(&worker->scratch);
    union cell(*rows)[FILE_UNIT_FOLDER + 1] =
        arena_allocate(&worker->scratch, files->count * sizeof *rows);
    for (size_t i = 0; i < files->count; i++) {
        const struct file_key *key = (const struct file_key *)files->items[i]->key.data;
        union cell *row = rows[files->items[i]->number];
        row[FILE_TRAITS].number = key->traits;
        for (size_t piece = 0; piece < countof(key->pieces); piece++)
            row[FILE_NAME + piece] = cell_of(key->pieces[piece]);
    }
    table_write(draft, PART_FILES, *rows, files->count, worker);
}

static void write_functions(const entry_vector *functions, struct draft *draft,
                            struct worker *worker)
{
    ARENA_SCOPE(&worker->scratch);
    union cell(*rows)[FUNCTION_QUALIFIED + 1] =
        arena_allocate(&worker->scratch, functions->count * sizeof *rows);
    union cell *plain_names = ARENA_ARRAY(&worker->scratch, union cell, functions->count);
    for (size_t i = 0; i < functions->count; i++) {
        const struct function_key *key = key_of(functions->items[i]);
        union cell *row = rows[functions->items[i]->number];
        row[FUNCTION_TRAITS].number = key->traits;
        row[FUNCTION_FILE].number = key->file ? key->file->number + 1 : 0;
        row[FUNCTION_LINE].number = key->line;
        row[FUNCTION_NAME] = cell_of(key->name);
        row[FUNCTION_QUALIFIED] = cell_of(key->qualified);
        plain_names[functions->items[i]->number] = cell_of(key->plain);
    }
    table_write(draft, PART_FUNCTIONS, *rows, functions->count, worker);
    table_write(draft, PART_PLAIN_NAMES, plain_names, functions->count, worker);
}

void dictionary_write(struct dictionary *dictionary, struct draft *draft, struct worker *worker)
{
    assign_numbers(&dictionary->files, &worker->scratch);
    assign_numbers(&dictionary->functions, &worker->scratch);
    write_files(&dictionary->files, draft, worker);
    write_functions(&dictionary->functions, draft, worker);
}
