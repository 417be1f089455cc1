/* All that is known about one address, as a stack of levels: the innermost inlined call first,
 * and last the function that the machine was really in. */
#pragma once

#include "frame/symbol.h"

struct answer {
    uint64_t address;
    const struct location *location; /* Never null. */
    struct symbol *symbol;           /* May be. */
};

static inline bool answer_is_empty(const struct answer *answer)
{
    return !answer->location->frame && !answer->location->place.file && !answer->symbol;
}

static inline struct name *answer_symbol_name(const struct answer *answer)
{
    return answer->symbol ? &answer->symbol->name : nullptr;
}

/* Whether it says which function the address is in. A label with no size may merely come before. */
static inline bool answer_names_function(const struct answer *answer)
{
    const struct location *location = answer->location;
    return (location->frame && location->frame->name) ||
           (answer->symbol && (answer->symbol->size || location->place.file));
}

/* A function, and a place in it. */
struct level {
    const struct frame *frame; /* Null if the source knows no function there. */
    struct place place;
    uint32_t discriminator;
    bool is_innermost;
};

static inline struct level level_first(const struct answer *answer)
{
    const struct location *location = answer->location;
    return (struct level){location->frame, location->place, location->discriminator, true};
}

static inline bool level_is_inlined(const struct level *level)
{
    return level->frame && level->frame->caller;
}

/* Moves out to the caller. Returns false at the outermost level. */
static inline bool level_next(struct level *level)
{
    const struct frame *frame = level->frame;
    if (!frame || !frame->caller)
        return false;
    *level = (struct level){frame->caller, frame->call, frame->call_discriminator, false};
    return true;
}

static inline struct level level_last(const struct answer *answer)
{
    struct level level = level_first(answer);
    while (level_next(&level)) {
    }
    return level;
}

/* The outermost level has two names, its function's and its symbol's, and tools differ on when
 * the symbol's is the better. An inlined level has only its function's. */
enum name_rule {
    /* If the function is nested and has nothing inlined: "operator()" says little alone. */
    NAME_AS_SOURCE,
    /* If the function should have a linkage name but has none, as GCC's static ones do not. */
    NAME_AS_LINKER,
    /* Whenever there is one. */
    NAME_AS_SYMBOL,
    /* Never; nor is the linkage name used. It needs DETAIL_DECLARATIONS. */
    NAME_PLAIN,
};

static inline bool level_goes_by_symbol(const struct answer *answer, const struct level *level,
                                        enum name_rule rule)
{
    const struct frame *frame = level->frame;
    if (level_is_inlined(level) || !answer->symbol || rule == NAME_PLAIN)
        return false;
    if (!frame || !frame->name || rule == NAME_AS_SYMBOL)
        return true;
    return rule == NAME_AS_SOURCE
               ? level->is_innermost && frame->is_nested
               : !frame->function->has_linkage_name && frame->function->is_mangled_language;
}

/* What LEVEL is called; null if that is unknown. */
static inline struct name *level_name(const struct answer *answer, const struct level *level,
                                      enum name_rule rule)
{
    if (level_goes_by_symbol(answer, level, rule))
        return &answer->symbol->name;
    if (!level->frame)
        return nullptr;
    return rule == NAME_PLAIN ? level->frame->function->plain_name : level->frame->name;
}
