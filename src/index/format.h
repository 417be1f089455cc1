/* What the writer and the reader of an index agree on. Users keep these files for years, so
 * nothing here may change, except that parts may be added. */
#pragma once

#include "base/text.h"

#define INDEX_MAGIC TEXT("\211ASWEEP\n")

enum {
    INDEX_VERSION = 1,
    INDEX_CHECKED_FROM = 16, /* The head's checksum is of what follows it. */
    INDEX_BUILD_ID_AT =
        16, /* Its size, and room for it: in every version, so that all can be told apart. */
    INDEX_BUILD_ID_ROOM = 72,
    INDEX_RELEASE_SIZE = 24,
    INDEX_HEADER_SIZE = 128,
    INDEX_PART_SIZE = 32,
    INDEX_ENTRY_SIZE = 16,
};

enum index_flag {
    INDEX_HAS_CODE = 1,         /* Its binary was at hand. */
    INDEX_HAS_CALLS = 2,        /* And it is for a machine whose calls we know. */
    INDEX_HAS_SYMBOL_TABLE = 4, /* Its symbols are those of a .symtab. */
};

enum part_kind {
    PART_SKELETON,
    PART_CODES,
    PART_RUNS,
    PART_FUNCTIONS,
    PART_PLAIN_NAMES,
    PART_FILES,
    PART_SYMBOLS,
    PART_STUBS,
    PART_VARIABLES,
    PART_CALLS,
    PART_SIGNALS,
    PART_COUNT
};

/* How a run's frame follows from that of the run before. */
enum motion { STAYS, RETURNS, ENTERS, MOTION_COUNT };

/* The columns of the tables. */
enum { FUNCTION_TRAITS, FUNCTION_FILE, FUNCTION_LINE, FUNCTION_NAME, FUNCTION_QUALIFIED };
enum { FILE_TRAITS, FILE_NAME, FILE_FOLDER, FILE_FIRST_FOLDER, FILE_UNIT_FOLDER };
enum {
    SYMBOL_ADDRESS,
    SYMBOL_NAME,
    SYMBOL_FILE,
    SYMBOL_ORDER,
    SYMBOL_SIZE,
    SYMBOL_TRAITS,
    SYMBOL_COLUMNS
};
enum { VARIABLE_ADDRESS, VARIABLE_FILE, VARIABLE_LINE, VARIABLE_COLUMNS };
enum { MAX_COLUMNS = SYMBOL_COLUMNS };

/* Each kind of number has a Huffman code of its own. */
enum field {
    FIELD_COUNT_OF,
    FIELD_FUNCTION_ID,
    FIELD_FILE_ID,
    FIELD_STEP,                                /* By whether the run before was a statement. */
    FIELD_MOVE = FIELD_STEP + 2,               /* By the motion of the run before. */
    FIELD_CHANGES = FIELD_MOVE + MOTION_COUNT, /* These three by the run's own motion. */
    FIELD_LINE = FIELD_CHANGES + MOTION_COUNT,
    FIELD_COLUMN = FIELD_LINE + MOTION_COUNT,
    FIELD_FILE = FIELD_COLUMN + MOTION_COUNT,
    FIELD_DISCRIMINATOR,
    FIELD_SYMBOL,
    FIELD_DEPTH,
    FIELD_FUNCTION,
    FIELD_FRAME_TRAITS,
    FIELD_LOW_PC,
    FIELD_CALL_LINE,
    FIELD_CALL_COLUMN,
    FIELDS_OF_SYMBOLS,
    FIELDS_OF_VARIABLES = FIELDS_OF_SYMBOLS + SYMBOL_COLUMNS,
    FIELD_CALL_END = FIELDS_OF_VARIABLES + VARIABLE_COLUMNS,
    FIELD_COUNT
};

/* Of the fields that start at FIRST, the one for a MOTION. */
static inline enum field field_by(enum field first, enum motion motion)
{
    return first + (uint32_t)motion;
}

/* A table's rows have numbers, and then strings. One with strings is compressed with zstd. */
struct schema {
    uint8_t numbers, strings;
    uint8_t deltas;      /* So many columns hold the difference from the row before. */
    uint8_t first_field; /* Of one without strings. */
};

static inline struct schema schema_of(enum part_kind kind)
{
    static const struct schema schemas[PART_COUNT] = {
        [PART_FUNCTIONS] = {3, 2, 3, 0},
        [PART_PLAIN_NAMES] = {0, 1, 0, 0},
        [PART_FILES] = {1, 4, 0, 0},
        [PART_SYMBOLS] = {SYMBOL_COLUMNS, 0, 4, FIELDS_OF_SYMBOLS},
        [PART_STUBS] = {SYMBOL_COLUMNS, 0, 4, FIELDS_OF_SYMBOLS},
        [PART_VARIABLES] = {VARIABLE_COLUMNS, 0, 3, FIELDS_OF_VARIABLES},
        [PART_CALLS] = {1, 0, 1, FIELD_CALL_END},
        [PART_SIGNALS] = {1, 0, 1, FIELD_CALL_END},
    };
    return schemas[kind];
}

union cell {
    uint64_t number;
    const char *string;
};

enum { MAX_ROWS_PER_BLOCK = 256, MAX_RUNS_PER_BLOCK = 1024 };

enum function_trait {
    HAS_NAME = 1,
    HAS_LINKAGE_NAME = 2,
    IS_MANGLED_LANGUAGE = 4,
    HAS_PLAIN_NAME = 8,
    NAME_IS_PLAIN = 16, /* So the table of plain names has nothing for it. */
};

enum file_trait { HAS_FOLDER = 1, HAS_FIRST_FOLDER = 2, HAS_UNIT_FOLDER = 4, FOLDER_IS_FIRST = 8 };

/* Above its type. */
enum { STRENGTH_SHIFT = 4, SYMBOL_IS_LOCAL = 64, SYMBOL_HAS_SECTION = 128, TAG_SHIFT = 8 };

/* Above the row's flags, what else a run has. */
enum run_change {
    ROW_FLAGS = 15,
    NEW_FILE = 16,
    HAS_DISCRIMINATOR = 32,
    NEW_SYMBOL = 64,
    HAS_ISA = 128
};

/* A frame has NEW_FILE and HAS_DISCRIMINATOR for its call, and these. */
enum frame_trait { IS_NESTED = 1, HAS_LOW_PC = 2 };

/* The frame that a move starts from; past these, it counts back from the newest. */
enum base { BASE_CURRENT, BASE_CALLER, BASE_PREVIOUS, BASE_NONE, BASE_NEWEST };

/* A place's file; past these, it is one of the block's. */
enum { FILE_OF_FUNCTION, FILE_UNKNOWN, FILE_LISTED };

static inline uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t unzigzag(uint64_t number)
{
    return number >> 1 ^ -(number & 1);
}

/* Calls are in order of their offset in the page first, which is all that is known of a return
 * address until the load address is. */
static inline uint64_t call_key(uint64_t address)
{
    return address << 52 | address >> 12;
}
