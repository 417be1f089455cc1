/* What the engine says about an address.
 *
 * All of it lasts as long as the pool, and is shared between the addresses that
 * have it in common. Strings may be read once the batch is resolved. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A place for the printer to keep its spelling of a name or path. */
typedef _Atomic(const struct spelling *) spelling_memo;

struct name {
    const char *text;
    spelling_memo memo;
};

/* A path in the pieces that DWARF gives. All but the name may be NULL. */
struct source_file {
    spelling_memo memo;
    const char *name;
    const char *directory;
    const char *first_directory; /* The line table's idea of the compilation directory, */
    const char *unit_directory;  /* and the unit's. */
};

struct place {
    struct source_file *file; /* NULL if unknown. */
    uint32_t line, column;
};

struct function {
    struct name *name; /* The linkage name, else the plain one; NULL if unreadable. */
    bool has_linkage_name;
    bool is_mangled_language;

    /* Only with DETAIL_DECLARATIONS. */
    struct name *plain_name;
    struct place declaration;
};

/* Where a DIE is. Its unit is open. */
struct die_ref {
    struct unit *unit; /* NULL for no DIE. */
    uint64_t offset;
};

/* A function, or one call of it that was inlined. */
struct frame {
    const struct frame *caller; /* NULL for the outermost frame. */
    struct name *name;          /* The function's again, to spare the printer a cache miss. */
    struct place call;          /* Where in the caller it was inlined. */
    uint32_t call_discriminator;
    bool is_nested; /* Outermost, and declared inside something other than its unit. */

    /* The usual formats need only the above. */
    const struct function *function;
    struct die_ref die;
};

enum row_flag {
    ROW_IS_STMT = 1,
    ROW_BASIC_BLOCK = 2,
    ROW_PROLOGUE_END = 4,
    ROW_EPILOGUE_BEGIN = 8,
    ROW_END_SEQUENCE = 16,
};

struct location {
    const struct frame *frame; /* The innermost; NULL outside every function. */
    struct place place;
    uint32_t discriminator;
    uint8_t isa;
    uint8_t flags; /* Of enum row_flag. */
    bool damaged;  /* Nothing else is set. */
};

/* How much of a location to work out. Each includes those before it. */
enum detail { DETAIL_LINES, DETAIL_FRAMES, DETAIL_DECLARATIONS };
