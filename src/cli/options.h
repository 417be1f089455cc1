/* What the command line asks for, whichever dialect it is in. */
#pragma once

#include "input/reader.h"
#include "output/report.h"
#include "space/space.h"

typedef VECTOR(const char *) string_vector;

struct options {
    char **arguments; /* With any @FILE read in. The strings below point into them. */

    struct space_spec space;
    bool has_space;
    string_vector other_programs, symbol_paths;
    string_vector
        implied_symbols; /* Files that are named for another purpose, and serve as those. */
    const char *debuginfo_path, *sysroot, *package;
    bool no_debuginfod;

    string_vector addresses, inputs;
    struct address_rules rules;

    reader_constructor *create_reader;
    const struct report *report;
    struct style style;

    /* With --make-index, the addresses are files. */
    bool makes_index, suggests_index;
    const char *output;
    enum index_policy indexes;

    uint32_t jobs;
    bool strict, stats;
    bool has_traces; /* Its stacks are traces or threads, which --strict judges whole. */
    bool explains;   /* Whatever cannot be answered is always worth a message. */
};

/* Each parses the arguments of one dialect, or exits. ARENA is for the lists. */
typedef void options_parser(struct options *options, int argc, char **argv, struct arena *arena);
options_parser options_parse_own, options_parse_gnu, options_parse_llvm;

/* Picks the dialect by the program's name or its first argument, and parses. */
void options_parse(struct options *options, int argc, char **argv, struct arena *arena);

enum { MAX_CONTEXT = 1000 };

/* The value of the option in hand, which is called NAME, in decimal; or it exits. */
uint32_t options_number(const char *name, uint32_t least, uint32_t most);

/* Prints TEXT, such as the help, and exits. */
[[noreturn]] void options_answer(const char *text);

/* Reports what getopt_long has just refused with the code RESULT, and exits. */
[[noreturn]] void options_refuse(int result, const char *short_options, char *const *argv);

/* Exits if a path that they name is not there. The MESSAGES must outlast it. */
struct finder options_finder(const struct options *options, struct messages *messages,
                             struct worker *worker);
