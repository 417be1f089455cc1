/* The command line of llvm-symbolizer and llvm-addr2line. */
#include "base/console.h"
#include "cli/help.h"
#include "cli/options.h"

#include <getopt.h>

enum {
    OPTION_ADJUST_VMA = 256,
    OPTION_BUILD_ID,
    OPTION_DEBUG_DIRECTORY,
    OPTION_DEBUGINFOD,
    OPTION_CONTEXT,
    OPTION_DWP,
    OPTION_FUNCTIONS,
    OPTION_IGNORED,
    OPTION_NO_DEBUGINFOD,
    OPTION_NO_DEMANGLE,
    OPTION_NO_INLINES,
    OPTION_NO_UNTAG,
    OPTION_OUTPUT_STYLE,
    OPTION_RELATIVE_NAMES,
    OPTION_UNTAG,
    OPTION_USE_SYMBOL_TABLE,
    OPTION_VERBOSE,
};

static const char short_options[] = ":aCe:fhipsv";

static const struct option long_options[] = {
    {"addresses", no_argument, nullptr, 'a'},
    {"adjust-vma", required_argument, nullptr, OPTION_ADJUST_VMA},
    {"basenames", no_argument, nullptr, 's'},
    {"build-id", required_argument, nullptr, OPTION_BUILD_ID},
    {"cache-size", required_argument, nullptr, OPTION_IGNORED},
    {"color", optional_argument, nullptr, OPTION_IGNORED},
    {"debug-file-directory", required_argument, nullptr, OPTION_DEBUG_DIRECTORY},
    {"debuginfod", no_argument, nullptr, OPTION_DEBUGINFOD},
    {"default-arch", required_argument, nullptr, OPTION_IGNORED},
    {"demangle", optional_argument, nullptr, 'C'},
    {"dia", no_argument, nullptr, OPTION_IGNORED},
    {"disable-gsym", no_argument, nullptr, OPTION_IGNORED},
    {"dsym-hint", required_argument, nullptr, OPTION_IGNORED},
    {"print-source-context-lines", required_argument, nullptr, OPTION_CONTEXT},
    {"dwp", required_argument, nullptr, OPTION_DWP},
    {"exe", required_argument, nullptr, 'e'},
    {"fallback-debug-path", required_argument, nullptr, OPTION_DEBUG_DIRECTORY},
    {"functions", optional_argument, nullptr, OPTION_FUNCTIONS},
    {"gsym-file-directory", required_argument, nullptr, OPTION_IGNORED},
    {"help", no_argument, nullptr, 'h'},
    {"inlines", no_argument, nullptr, 'i'},
    {"inlining", optional_argument, nullptr, 'i'},
    {"no-debuginfod", no_argument, nullptr, OPTION_NO_DEBUGINFOD},
    {"no-demangle", no_argument, nullptr, OPTION_NO_DEMANGLE},
    {"no-inlines", no_argument, nullptr, OPTION_NO_INLINES},
    {"no-untag-addresses", no_argument, nullptr, OPTION_NO_UNTAG},
    {"obj", required_argument, nullptr, 'e'},
    {"output-style", required_argument, nullptr, OPTION_OUTPUT_STYLE},
    {"pretty-print", no_argument, nullptr, 'p'},
    {"print-address", no_argument, nullptr, 'a'},
    {"relative-address", no_argument, nullptr, OPTION_IGNORED}, /* ELF has no image base. */
    {"relativenames", no_argument, nullptr, OPTION_RELATIVE_NAMES},
    {"untag-addresses", no_argument, nullptr, OPTION_UNTAG},
    {"use-symbol-table", optional_argument, nullptr, OPTION_USE_SYMBOL_TABLE},
    {"verbose", no_argument, nullptr, OPTION_VERBOSE},
    {"version", no_argument, nullptr, 'v'},
    {},
};

/* Which of the null-ended CHOICES the option's value is; the first, if it has none. */
static size_t choose(const char *option, const char *const *choices)
{
    for (size_t i = 0; choices[i]; i++)
        if (!optarg || strcmp(optarg, choices[i]) == 0)
            return i;
    fatal_usage("'%s' is not a value of --%s", optarg, option);
}

#define CHOOSE(option, ...) choose(option, (const char *const[]){__VA_ARGS__, nullptr})

static bool is_on(const char *option)
{
    return CHOOSE(option, "true", "false") == 0;
}

/* Callers still write -inlining, -demangle=false, -e=FILE and -f=none. Without their
 * second dash these would read as bundles of short options, such as -fie. */
static char *modernise(char *argument)
{
    struct text rest = text_of(argument);
    if (!text_take(&rest, TEXT("-")))
        return argument;
    if (text_take(&rest, TEXT("e=")))
        return string_format("--obj=%s", rest.data);
    if (text_take(&rest, TEXT("f=")))
        return string_format("--functions=%s", rest.data);
    const struct text name = text_take_field(&rest, '=');
    for (const struct option *option = long_options; option->name; option++)
        if (text_equals(name, text_of(option->name)))
            return string_format("-%s", argument);
    return argument;
}

static void take_option(struct options *options, int option, char *const *argv)
{
    struct style *style = &options->style;
    size_t choice = 0;
    // clang-format off
    switch (option) {
    case 'a': style->addresses = true; break;
    case 'C': style->demangling = is_on("demangle") ? DEMANGLE_FULL : DEMANGLE_NONE; break;
    case 'e': options->rules.default_module = string_format("FILE:%s", optarg); break;
    case 'i': style->inlines = is_on("inlining"); break;
    case 'p': style->pretty = true; break;
    case 's': style->paths = PATH_BASE_NAME; break;
    case OPTION_BUILD_ID: options->rules.default_module = string_format("BUILDID:%s", optarg); break;
    case OPTION_DEBUGINFOD: options->no_debuginfod = false; break;
    case OPTION_DWP: options->package = optarg; break;
    case OPTION_IGNORED: break;
    case OPTION_NO_DEBUGINFOD: options->no_debuginfod = true; break;
    case OPTION_NO_DEMANGLE: style->demangling = DEMANGLE_NONE; break;
    case OPTION_NO_INLINES: style->inlines = false; break;
    case OPTION_NO_UNTAG: style->llvm.keeps_tags = true; break;
    case OPTION_RELATIVE_NAMES: style->paths = PATH_AS_COMPILED; break;
    case OPTION_UNTAG: style->llvm.keeps_tags = false; break;
    case OPTION_USE_SYMBOL_TABLE: style->llvm.ignores_symbols = !is_on("use-symbol-table"); break;
    case OPTION_VERBOSE: style->llvm.is_verbose = true; break;
    case 'h': options_answer(llvm_help);
    case 'v': options_answer(VERSION_LINE);
    // clang-format on
    case 'f':
    case OPTION_FUNCTIONS:
        choice = CHOOSE("functions", "linkage", "short", "none");
        style->llvm.plain_names = choice == 1;
        style->functions = choice != 2;
        break;
    case OPTION_OUTPUT_STYLE:
        choice = CHOOSE("output-style", "LLVM", "GNU", "JSON");
        style->llvm.gnu_places = choice == 1;
        options->report = choice == 2 ? &llvm_json_report : &llvm_report;
        break;
    case OPTION_CONTEXT:
        style->context = options_number("--print-source-context-lines", 0, MAX_CONTEXT);
        style->has_context = style->context > 0;
        break;
    case OPTION_ADJUST_VMA:
        if (!text_to_number(text_of(optarg), &options->rules.adjustment))
            fatal_usage("--adjust-vma takes a number, not '%s'", optarg);
        break;
    case OPTION_DEBUG_DIRECTORY:
        options->debuginfo_path =
            string_format("%s:%s", options->debuginfo_path ?: DEFAULT_DEBUGINFO_PATH, optarg);
        break;
    default:
        options_refuse(option, short_options, argv);
    }
}

/* Puts the words of the environment VARIABLE before the arguments. */
static void add_from_environment(const char *variable, int *argc, char ***argv)
{
    const struct text value = text_trim(text_of(getenv(variable) ?: ""));
    if (value.size == 0)
        return;
    AUTO_FREE char *trimmed = xstrndup(value.data, value.size);
    AUTO_FREE char **words = buildargv(trimmed);
    const size_t count = (size_t)countargv(words);
    char **all = xcalloc(count + (size_t)*argc + 1, sizeof *all);
    all[0] = (*argv)[0];
    memcpy(all + 1, words, count * sizeof *all);
    memcpy(all + 1 + count, *argv + 1, (size_t)(*argc - 1) * sizeof *all);
    *argc += (int)count;
    *argv = all;
}

void options_parse_llvm(struct options *options, int argc, char **argv, struct arena *arena)
{
    struct style *style = &options->style;
    const bool is_addr2line =
        text_starts_with(text_basename(text_of(argv[0])), TEXT("llvm-addr2line"));
    options->rules.is_hex = style->llvm.gnu_places = style->llvm.keeps_tags = is_addr2line;
    style->functions = style->inlines = !is_addr2line;
    style->demangling = is_addr2line ? DEMANGLE_NONE : DEMANGLE_FULL;
    style->paths = PATH_REAL;
    options->report = &llvm_report;

    add_from_environment(is_addr2line ? "LLVM_ADDR2LINE_OPTS" : "LLVM_SYMBOLIZER_OPTS", &argc,
                         &argv);
    expandargv(&argc, &argv);
    options->arguments = argv;
    for (int i = 1; i < argc; i++)
        argv[i] = modernise(argv[i]);
    for (int option;
         (option = getopt_long(argc, argv, short_options, long_options, nullptr)) != -1;)
        take_option(options, option, argv);
    while (optind < argc)
        VECTOR_PUSH(arena, &options->addresses, argv[optind++]);

    style->llvm.in_array = options->addresses.count > 0;
    options->rules.keeps_tags = style->llvm.keeps_tags;
    options->create_reader = llvm_reader_create;
}
