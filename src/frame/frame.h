/* frame/: what is known about an address, whichever source it came from.
 *
 *     frame.h      a location: a place in the source, and the frames that are inlined there
 *     symbol.h     an ELF symbol
 *     answer.h     the two together, the walk through their levels, and what each is called
 *     source.h     what a module gets its locations from
 *     demangle.h   from a linkage name to the one in the source code
 *
 * All of this is in the memory of its module, and is shared between the addresses that have it
 * in common. A string may point into a section that is still being inflated, so it may be read
 * only once the batch is resolved. */
#pragma once

#include "frame/demangle.h"

#include <stdatomic.h>

/* A name or a path as the run prints it. It is worked out once, and kept with the original. */
struct spelling {
    _Atomic uint64_t gist; /* Of a name, once it is needed: see output/gist.h. */
    uint32_t size;
    bool is_mangled; /* It was to be demangled, and could not be. */
    char data[];
};

typedef _Atomic(const struct spelling *) spelling_memo;

struct name {
    const char *text;
    spelling_memo memo;
    const char *readable; /* If not null, what to print: see struct wording. */
};

/* How the run prints functions, for a source that is to get their names ready. A function goes by
 * its qualified name, as in app::main::{lambda at 12:5}::operator(), if its linkage name cannot be
 * demangled. Zeroed, it asks for none of that. */
struct wording {
    enum demangling demangling;
    bool qualifies_plain_names; /* So does one that has no linkage name. */
};

/* Either may be null. */
struct function_names {
    const char *linkage, *plain;
};

/* A path in the pieces that DWARF gives. All but the name may be null. */
struct source_file {
    spelling_memo memo;
    const char *name;
    const char *directory;
    const char *first_directory; /* The line table's idea of the compilation directory, */
    const char *unit_directory;  /* and the unit's. */
    const uint8_t *md5;          /* These two are seldom there, and never in an index. */
    const char *contents;
};

struct place {
    struct source_file *file; /* Null if unknown. */
    uint32_t line, column;
};

/* Zig gives an inlined call a line, and no file. */
static inline bool place_is_known(struct place place)
{
    return place.file || place.line;
}

struct function {
    struct name *name; /* The linkage name, else the plain one; null if unreadable. */
    bool has_linkage_name;
    bool is_mangled_language;
    bool is_qualified; /* That is what its name's `readable` is. */

    /* Only with DETAIL_DECLARATIONS. */
    struct name *plain_name;
    struct place declaration;
};

/* A number that may be unknown. */
struct maybe {
    bool is_known;
    uint64_t value;
};

/* A function, or one call of it that was inlined. */
struct frame {
    const struct frame *caller; /* Null for the outermost frame. */
    struct name *name;          /* The function's again, to spare the printer a cache miss. */
    struct place call;          /* Where in the caller it was inlined. */
    uint32_t call_discriminator;
    bool is_nested; /* Outermost, and declared inside something other than its unit. */
    bool has_low_pc;

    /* The usual formats need only the above. */
    const struct function *function;
    uint64_t low_pc; /* Only with DETAIL_DECLARATIONS, and if it `has_low_pc`. */
};

enum row_flag {
    ROW_IS_STMT = 1,
    ROW_BASIC_BLOCK = 2,
    ROW_PROLOGUE_END = 4,
    ROW_EPILOGUE_BEGIN = 8,
    ROW_END_SEQUENCE = 16,
};

struct location {
    const struct frame *frame; /* The innermost; null outside every function. */
    struct place place;
    uint32_t discriminator;
    uint8_t isa;
    uint8_t flags; /* Of enum row_flag. */
    bool damaged;  /* Nothing else is set. */
};

/* A variable or a parameter. The names and the file may be null. */
struct local {
    const char *function, *name;
    struct place declaration;
    struct maybe frame_offset, size, tag_offset;
};

struct locals {
    const struct local *items;
    size_t count;
};

/* One with an address of its own. */
struct variable {
    uint64_t address;
    struct place declaration;
};

/* In order of address. */
struct variables {
    const struct variable *items;
    size_t count;
};

/* How much of a location to work out. Each includes those before it. */
enum detail { DETAIL_LINES, DETAIL_FRAMES, DETAIL_DECLARATIONS };
