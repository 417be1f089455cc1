/* Our own command line: that of eu-addr2line, and more. */
#include "base/console.h"
#include "cli/help.h"
#include "cli/options.h"

#include <getopt.h>
#include <unistd.h>

enum { MAX_JOBS = 1024 };

enum {
    OPTION_ANNOTATE = 256,
    OPTION_BACKTRACE,
    OPTION_BUILD_ID,
    OPTION_CONTEXT,
    OPTION_CORE,
    OPTION_DEBUGINFO_PATH,
    OPTION_DIALECT,
    OPTION_EVENT,
    OPTION_FILE_OFFSETS,
    OPTION_FORMAT,
    OPTION_HELP,
    OPTION_INPUT,
    OPTION_JOBS,
    OPTION_LOAD_ADDRESS,
    OPTION_MAKE_INDEX,
    OPTION_NO_DEBUGINFOD,
    OPTION_NO_INDEX,
    OPTION_OUTPUT,
    OPTION_PERF,
    OPTION_PREFIX_MAP,
    OPTION_PRETTY_PRINT,
    OPTION_RELATIVE,
    OPTION_RETURN_ADDRESSES,
    OPTION_SHORT_NAMES,
    OPTION_SOURCE_LINES,
    OPTION_STATS,
    OPTION_STRICT,
    OPTION_SYMBOLS,
    OPTION_SYSROOT,
    OPTION_USAGE,
};

static const char short_options[] = ":aAb:Ce:fFij:kK::M:p:sSxV";

static const struct option long_options[] = {
    {"absolute", no_argument, nullptr, 'A'},
    {"addresses", no_argument, nullptr, 'a'},
    {"annotate", no_argument, nullptr, OPTION_ANNOTATE},
    {"backtrace", no_argument, nullptr, OPTION_BACKTRACE},
    {"basenames", no_argument, nullptr, 's'},
    {"build-id", required_argument, nullptr, OPTION_BUILD_ID},
    {"context", required_argument, nullptr, OPTION_CONTEXT},
    {"core", required_argument, nullptr, OPTION_CORE},
    {"debuginfo-path", required_argument, nullptr, OPTION_DEBUGINFO_PATH},
    {"demangle", optional_argument, nullptr, 'C'},
    {"dialect", required_argument, nullptr, OPTION_DIALECT},
    {"event", required_argument, nullptr, OPTION_EVENT},
    {"executable", required_argument, nullptr, 'e'},
    {"file-offsets", no_argument, nullptr, OPTION_FILE_OFFSETS},
    {"flags", no_argument, nullptr, 'F'},
    {"format", required_argument, nullptr, OPTION_FORMAT},
    {"functions", no_argument, nullptr, 'f'},
    {"help", no_argument, nullptr, OPTION_HELP},
    {"inlines", no_argument, nullptr, 'i'},
    {"input", required_argument, nullptr, OPTION_INPUT},
    {"jobs", required_argument, nullptr, OPTION_JOBS},
    {"kernel", no_argument, nullptr, 'k'},
    {"linux-process-map", required_argument, nullptr, 'M'},
    {"load-address", required_argument, nullptr, OPTION_LOAD_ADDRESS},
    {"make-index", no_argument, nullptr, OPTION_MAKE_INDEX},
    {"no-debuginfod", no_argument, nullptr, OPTION_NO_DEBUGINFOD},
    {"no-index", no_argument, nullptr, OPTION_NO_INDEX},
    {"offline-kernel", optional_argument, nullptr, 'K'},
    {"output", required_argument, nullptr, OPTION_OUTPUT},
    {"perf", no_argument, nullptr, OPTION_PERF},
    {"pid", required_argument, nullptr, 'p'},
    {"prefix-map", required_argument, nullptr, OPTION_PREFIX_MAP},
    {"pretty-print", no_argument, nullptr, OPTION_PRETTY_PRINT},
    {"relative", no_argument, nullptr, OPTION_RELATIVE},
    {"return-addresses", no_argument, nullptr, OPTION_RETURN_ADDRESSES},
    {"section", required_argument, nullptr, 'j'},
    {"short-names", no_argument, nullptr, OPTION_SHORT_NAMES},
    {"source-lines", no_argument, nullptr, OPTION_SOURCE_LINES},
    {"stats", no_argument, nullptr, OPTION_STATS},
    {"strict", no_argument, nullptr, OPTION_STRICT},
    {"symbols", optional_argument, nullptr, OPTION_SYMBOLS},
    {"symbols-sections", no_argument, nullptr, 'x'},
    {"sysroot", required_argument, nullptr, OPTION_SYSROOT},
    {"target", required_argument, nullptr, 'b'},
    {"usage", no_argument, nullptr, OPTION_USAGE},
    {"version", no_argument, nullptr, 'V'},
    {},
};

/* What has been said, before it is put together. */
struct parse {
    struct options *options;
    struct arena *arena;
    const char *format, *build_id;
    bool perf, annotate, backtrace, base_names;
    VECTOR(struct prefix_map) prefix_maps;
};

static void choose_space(struct options *options, enum space_kind kind, const char *argument)
{
    if (options->space.kind != SPACE_FILE)
        fatal_usage("only one of --core, -p, -M, -k and -K may be given");
    options->space.kind = kind;
    options->space.argument = argument;
}

static struct prefix_map parse_prefix_map(struct text text)
{
    if (!text_find(text, TEXT("=")))
        fatal_usage("--prefix-map takes OLD=NEW");
    const struct text from = text_take_field(&text, '=');
    return (struct prefix_map){from, text};
}

static void take_option(struct parse *parse, int option, char *const *argv)
{
    struct options *options = parse->options;
    struct style *style = &options->style;
    // clang-format off
    switch (option) {
    case 'a': style->addresses = true; break;
    case 'A': style->paths = PATH_JOINED; break;
    case 'b': break;
    case 'C': style->demangling = DEMANGLE_FULL; break;
    case 'e': VECTOR_PUSH(parse->arena, &options->other_programs, optarg); break;
    case 'f': style->functions = true; break;
    case 'F': style->eu.flags = true; break;
    case 'i': style->inlines = true; break;
    case 'j': options->rules.section = optarg; break;
    case 'k': choose_space(options, SPACE_KERNEL, nullptr); break;
    case 'K': choose_space(options, SPACE_OFFLINE_KERNEL, optarg); break;
    case 'M': choose_space(options, SPACE_MAPS, optarg); break;
    case 'p': choose_space(options, SPACE_PROCESS, optarg); break;
    case 's': parse->base_names = true; break;
    case 'S': style->eu.symbols = true; break;
    case 'x': style->eu.symbols = style->eu.symbol_sections = true; break;
    case OPTION_ANNOTATE: parse->annotate = true; break;
    case OPTION_BACKTRACE: parse->backtrace = true; break;
    case OPTION_BUILD_ID: parse->build_id = optarg; break;
    case OPTION_CORE: choose_space(options, SPACE_CORE, optarg); break;
    case OPTION_DEBUGINFO_PATH: options->debuginfo_path = optarg; break;
    case OPTION_EVENT: style->event = optarg; break;
    case OPTION_FILE_OFFSETS: options->rules.file_offsets = true; break;
    case OPTION_FORMAT: parse->format = optarg; break;
    case OPTION_INPUT: VECTOR_PUSH(parse->arena, &options->inputs, optarg); break;
    case OPTION_JOBS: options->jobs = options_number("--jobs", 1, MAX_JOBS); break;
    case OPTION_MAKE_INDEX: options->makes_index = true; break;
    case OPTION_NO_DEBUGINFOD: options->no_debuginfod = true; break;
    case OPTION_NO_INDEX: options->indexes = NAMED_INDEX; break;
    case OPTION_OUTPUT: options->output = optarg; break;
    case OPTION_PERF: parse->perf = true; break;
    case OPTION_PRETTY_PRINT: style->pretty = true; break;
    case OPTION_RELATIVE: style->paths = PATH_RELATIVE; break;
    case OPTION_RETURN_ADDRESSES: options->rules.return_addresses = true; break;
    case OPTION_SHORT_NAMES: style->short_names = true; break;
    case OPTION_SOURCE_LINES: style->source_lines = true; break;
    case OPTION_STATS: options->stats = true; break;
    case OPTION_STRICT: options->strict = true; break;
    case OPTION_SYSROOT: options->sysroot = optarg; break;
    case OPTION_DIALECT: fatal_usage("--dialect must be the first argument");
    case OPTION_HELP: options_answer(own_help);
    case OPTION_USAGE: options_answer(own_usage);
    case 'V': options_answer(VERSION_LINE);
    // clang-format on
    case OPTION_SYMBOLS:
        /* Without a value, it is eu-addr2line's long name for -S. */
        if (optarg)
            VECTOR_PUSH(parse->arena, &options->symbol_paths, optarg);
        style->eu.symbols |= !optarg;
        break;
    case OPTION_CONTEXT:
        style->has_context = true;
        style->context = options_number("--context", 0, MAX_CONTEXT);
        break;
    case OPTION_LOAD_ADDRESS:
        options->rules.has_load_address = true;
        if (!text_to_hex(text_of(optarg), &options->rules.load_address))
            fatal_usage("--load-address takes a hex address, not '%s'", optarg);
        break;
    case OPTION_PREFIX_MAP:
        VECTOR_PUSH(parse->arena, &parse->prefix_maps, parse_prefix_map(text_of(optarg)));
        break;
    default:
        if (optopt == '?')
            options_answer(own_help);
        options_refuse(option, short_options, argv);
    }
}

static void check_combinations(const struct parse *parse)
{
    const struct options *options = parse->options;
    const struct address_rules *rules = &options->rules;
    const enum space_kind kind = options->space.kind;
    if (options->space.executable && kind != SPACE_FILE && kind != SPACE_CORE)
        fatal_usage("-e does not go with -p, -M, -k or -K");
    if (parse->build_id && options->has_space)
        fatal_usage("--build-id takes the place of -e, --core, -p, -M, -k and -K");
    const int meanings =
        (rules->section != nullptr) + rules->has_load_address + rules->file_offsets;
    if (meanings > 1)
        fatal_usage("only one of -j, --load-address and --file-offsets may be given");
    if ((rules->has_load_address || rules->file_offsets) && kind != SPACE_FILE)
        fatal_usage("--load-address and --file-offsets need a single file");
    if (parse->perf + parse->annotate + parse->backtrace > 1)
        fatal_usage("only one of --perf, --annotate and --backtrace may be given");
    if ((parse->perf || parse->annotate) && options->addresses.count)
        fatal_usage("--perf and --annotate take no addresses; name a file with --input");
    if (parse->perf && (meanings || rules->return_addresses))
        fatal_usage("--perf works out by itself what each address means");
    if (parse->annotate && meanings > rules->has_load_address)
        fatal_usage("-j and --file-offsets do not go with --annotate");
    if (parse->backtrace && kind != SPACE_CORE && kind != SPACE_PROCESS)
        fatal_usage("--backtrace needs --core or -p");
    if (parse->backtrace &&
        (options->addresses.count || options->inputs.count || meanings || rules->return_addresses))
        fatal_usage("--backtrace reads no addresses");
}

/* Its files are the arguments, and any that -e names. */
static void check_indexing(const struct parse *parse)
{
    struct options *options = parse->options;
    if (options->output && !options->makes_index)
        fatal_usage("--output goes with --make-index");
    if (!options->makes_index)
        return;
    for (size_t i = 0; i < options->other_programs.count; i++)
        VECTOR_PUSH(parse->arena, &options->addresses, options->other_programs.items[i]);
    options->other_programs.count = 0;
    options->implied_symbols = options->addresses; /* They may be one another's debug files. */
    options->indexes = NO_INDEX;
    if (parse->perf || parse->annotate || parse->backtrace || options->inputs.count ||
        options->space.kind != SPACE_FILE)
        fatal_usage("--make-index takes files or --build-id, and reads no addresses");
    if ((options->addresses.count > 0) == (parse->build_id != nullptr))
        fatal_usage("--make-index needs either files or --build-id");
    if (options->output && (!*options->output || strcmp(options->output, "-") == 0))
        fatal_usage("--output needs the path of a file or a folder");
}

static const struct report *choose_report(const struct parse *parse)
{
    /* For a list, --perf, --annotate and --backtrace. */
    static const struct {
        const char *name;
        const struct report *reports[4];
    } formats[] = {
        {"eu", {&eu_report, &perf_report, &log_report, &backtrace_report}},
        {"json", {&json_report, &json_stack_report, &json_stack_report, &json_stack_report}},
        {"top", {nullptr, &top_report, &crash_groups_report, &crash_groups_report}},
        {"folded", {nullptr, &folded_report, &folded_report, &folded_report}},
        {"flamegraph", {nullptr, &flamegraph_report, &flamegraph_report, &flamegraph_report}},
        {"pprof", {nullptr, &pprof_report, &pprof_report, &pprof_report}},
    };
    const size_t input = parse->perf ? 1 : parse->annotate ? 2 : parse->backtrace ? 3 : 0;
    for (size_t i = 0; i < countof(formats); i++) {
        if (strcmp(parse->format, formats[i].name) != 0)
            continue;
        const struct report *report = formats[i].reports[input];
        if (!report)
            fatal_usage("--format=%s goes with --perf, --annotate or --backtrace", formats[i].name);
        return report == &crash_groups_report && parse->options->style.source_lines ? &top_report
                                                                                    : report;
    }
    fatal_usage("the format must be eu, json, top, folded, flamegraph or pprof, not '%s'",
                parse->format);
}

static void check_report(const struct parse *parse, const struct report *report)
{
    const struct style *style = &parse->options->style;
    if (parse->perf && style->has_context && report != &top_report && report != &json_stack_report)
        fatal_usage("with --perf, --context goes with --format=top or json");
    if (style->source_lines && !parse->perf && !report->print_profile)
        fatal_usage("--source-lines goes with --perf, or with a format that sums stacks");
    if (style->event && !(parse->perf && report->print_profile))
        fatal_usage("--event goes with --perf and a format that sums stacks");
    if (report == &pprof_report && isatty(STDOUT_FILENO))
        fatal_usage("--format=pprof is binary, and not for a terminal; redirect it to a file");
}

static void choose_output(const struct parse *parse)
{
    struct options *options = parse->options;
    struct style *style = &options->style;
    options->create_reader = parse->perf        ? perf_reader_create
                             : parse->annotate  ? log_reader_create
                             : parse->backtrace ? thread_reader_create
                                                : list_reader_create;
    const struct report *report = options->report = choose_report(parse);
    check_report(parse, report);
    style->source_lines |= report == &top_report && style->has_context;
    style->has_context &= report == &top_report || !report->print_profile;
    if (report != &eu_report)
        style->demangling =
            report == &perf_report || report->print_profile ? DEMANGLE_BARE : DEMANGLE_FULL;
    style->colour = (options->has_traces || style->has_context) && isatty(STDOUT_FILENO) &&
                    !*(getenv("NO_COLOR") ?: "") && strcmp(getenv("TERM") ?: "", "dumb") != 0;
    if (parse->base_names)
        style->paths = PATH_BASE_NAME;
    else if (style->paths == PATH_JOINED && options->report != &eu_report)
        style->paths = PATH_REAL;
}

void options_parse_own(struct options *options, int argc, char **argv, struct arena *arena)
{
    struct parse parse = {options, arena, .format = "eu"};
    for (int option;
         (option = getopt_long(argc, argv, short_options, long_options, nullptr)) != -1;)
        take_option(&parse, option, argv);
    while (optind < argc)
        VECTOR_PUSH(arena, &options->addresses, argv[optind++]);

    check_indexing(&parse);
    options->suggests_index = options->indexes == ANY_INDEX;

    /* libdwfl takes only one ELF file for a core's program; but -e may be an index, or a library.
     */
    string_vector *programs = &options->other_programs;
    if (options->space.kind == SPACE_CORE)
        options->implied_symbols = *programs;
    /* The last -e is the program. A list has only the one. */
    if (programs->count)
        options->space.executable = programs->items[--programs->count];
    options->has_traces = parse.annotate || parse.backtrace;
    options->space.is_unwound = parse.backtrace;
    options->explains = parse.perf || options->has_traces;
    programs->count = parse.perf || parse.annotate ? programs->count : 0;
    options->has_space = options->space.executable || options->space.kind != SPACE_FILE;
    options->style.prefix_maps = parse.prefix_maps.items;
    options->style.prefix_map_count = parse.prefix_maps.count;
    check_combinations(&parse);
    choose_output(&parse);
    if (parse.build_id) {
        options->space = (struct space_spec){SPACE_BUILD_ID, .argument = parse.build_id};
        options->has_space = true;
    }
    /* Only the binary itself knows where its code lies in the file. */
    const bool has_offsets = options->rules.file_offsets || options->explains;
    options->space.preferred = has_offsets ? ARTIFACT_BINARY : ARTIFACT_DEBUG_FILE;
}
