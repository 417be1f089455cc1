/* The distinct functions and files of an index that is being written. Each unit has its own copy
 * of what it uses, so they are told apart by content. Any thread may look them up; one then numbers
 * them, by the order of their uses, which owes nothing to the threads. */
#pragma once

#include "base/table.h"
#include "frame/frame.h"
#include "index/draft.h"

struct entry {
    struct text key;
    uint64_t uses, number;
};

struct dictionary *dictionary_create(const struct shared_arena *memory, struct worker *worker);

/* One thread's view of it, which remembers what it has looked up, in the worker's task arena. */
struct glossary {
    struct dictionary *dictionary;
    struct worker *worker;
    struct table by_address;
};

/* Null for null. */
struct entry *glossary_file(struct glossary *glossary, const struct source_file *file);
struct entry *glossary_function(struct glossary *glossary, const struct function *function);

/* The file that a FUNCTION is declared in, or null. */
const struct entry *entry_declaring_file(const struct entry *function);

/* The rest is for one thread. Each of these three counts a use. */
void dictionary_use_function(struct dictionary *dictionary, struct entry *function);
void dictionary_use_file(struct dictionary *dictionary, struct entry *file);

/* A function called NAME, or else an entry that is only that. */
struct entry *dictionary_use_name(struct dictionary *dictionary, const char *name,
                                  struct worker *worker);

/* Numbers all that has been used, and writes its tables. */
void dictionary_write(struct dictionary *dictionary, struct draft *draft, struct worker *worker);
