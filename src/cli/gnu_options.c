/* The command line of GNU addr2line. */
#include "base/console.h"
#include "cli/help.h"
#include "cli/options.h"

#include <getopt.h>

static const char short_options[] = ":ab:Ce:fHhij:pRrsVv";

static const struct option long_options[] = {
    {"addresses", no_argument, nullptr, 'a'},
    {"basenames", no_argument, nullptr, 's'},
    {"demangle", optional_argument, nullptr, 'C'},
    {"exe", required_argument, nullptr, 'e'},
    {"functions", no_argument, nullptr, 'f'},
    {"help", no_argument, nullptr, 'h'},
    {"inlines", no_argument, nullptr, 'i'},
    {"no-recurse-limit", no_argument, nullptr, 'r'},
    {"no-recursion-limit", no_argument, nullptr, 'r'},
    {"pretty-print", no_argument, nullptr, 'p'},
    {"recurse-limit", no_argument, nullptr, 'R'},
    {"recursion-limit", no_argument, nullptr, 'R'},
    {"section", required_argument, nullptr, 'j'},
    {"target", required_argument, nullptr, 'b'},
    {"version", no_argument, nullptr, 'v'},
    {},
};

static enum demangling parse_demangling(const char *style)
{
    static const char *const known[] = {"auto", "gnu-v3", "rust", "dlang"};
    for (size_t i = 0; i < countof(known); i++)
        if (strcmp(style, known[i]) == 0)
            return DEMANGLE_FULL;
    if (strcmp(style, "none") != 0)
        fatal_usage("the demangling style '%s' is not supported", style);
    return DEMANGLE_NONE;
}

void options_parse_gnu(struct options *options, int argc, char **argv, struct arena *arena)
{
    struct style *style = &options->style;
    options->space.executable = "a.out";
    expandargv(&argc, &argv);
    options->arguments = argv;
    for (int option;
         (option = getopt_long(argc, argv, short_options, long_options, nullptr)) != -1;) {
        // clang-format off
        switch (option) {
        case 'a': style->addresses = true; break;
        case 'C': style->demangling = parse_demangling(optarg ?: "auto"); break;
        case 'e': options->space.executable = optarg; break;
        case 'f': style->functions = true; break;
        case 'i': style->inlines = true; break;
        case 'j': options->rules.section = optarg; break;
        case 'p': style->pretty = true; break;
        case 's': style->paths = PATH_BASE_NAME; break;
        case 'b': case 'r': case 'R': break;
        case 'h': case 'H': options_answer(gnu_help);
        case 'v': case 'V': options_answer(VERSION_LINE);
        default: options_refuse(option, short_options, argv);
        }
        // clang-format on
    }
    while (optind < argc)
        VECTOR_PUSH(arena, &options->addresses, argv[optind++]);

    options->has_space = true;
    options->create_reader = gnu_reader_create;
    options->report = &gnu_report;
}
