#include "cli/options.h"

#include "base/console.h"
#include "find/store.h"

#include <errno.h>
#include <getopt.h>
#include <unistd.h>

void options_answer(const char *text)
{
    console_print(text_of(text));
    exit(EXIT_SUCCESS);
}

void options_refuse(int result, const char *short_options, char *const *argv)
{
    const char *argument = argv[optind - 1];
    if (result == ':')
        fatal_usage("option '%s' needs a value", argument);
    if (optopt > ' ' && optopt <= '~' && !strchr(short_options + 1, optopt))
        fatal_usage("unrecognized option '-%c'", optopt);
    fatal_usage("unrecognized option '%s'", argument);
}

static options_parser *parser_for_name(const char *path)
{
    struct text name = text_basename(text_of(path));
    if (text_starts_with(name, TEXT("llvm-symbolizer")) ||
        text_starts_with(name, TEXT("llvm-addr2line")))
        return options_parse_llvm;
    const bool is_gnu =
        text_drop(&name, TEXT("addr2line")) &&
        (name.size == 0 || (text_ends_with(name, TEXT("-")) && !text_equals(name, TEXT("eu-")) &&
                            !text_ends_with(name, TEXT("-eu-"))));
    return is_gnu ? options_parse_gnu : options_parse_own;
}

static options_parser *parser_for_dialect(const char *dialect)
{
    if (strcmp(dialect, "gnu") == 0)
        return options_parse_gnu;
    if (strcmp(dialect, "llvm") != 0)
        fatal_usage("the dialect must be gnu or llvm, not '%s'", dialect);
    return options_parse_llvm;
}

void options_parse(struct options *options, int argc, char **argv, struct arena *arena)
{
    options_parser *parser = parser_for_name(argc ? argv[0] : "");
    struct text first = text_of(argc > 1 ? argv[1] : "");
    int taken = 0;
    if (text_take(&first, TEXT("--dialect=")))
        taken = 1;
    else if (text_equals(first, TEXT("--dialect")) && argc > 2)
        taken = 2;
    if (taken) {
        parser = parser_for_dialect(taken == 1 ? first.data : argv[2]);
        argv[taken] = argv[0];
    }

    *options = (struct options){.space.preferred = ARTIFACT_DEBUG_FILE, .style.address_width = 16};
    opterr = 0;
    parser(options, argc - taken, argv + taken, arena);

    for (struct text rest = text_of(getenv("ADDRSWEEP_SYMBOLS") ?: ""); rest.size;) {
        const struct text path = arena_text(arena, text_take_field(&rest, ':'));
        if (path.size)
            VECTOR_PUSH(arena, &options->symbol_paths, path.data);
    }
}

struct finder options_finder(const struct options *options, struct messages *messages,
                             struct worker *worker)
{
    if (options->sysroot && access(options->sysroot, X_OK) != 0)
        fatal("%s: %s", options->sysroot, strerror(errno));
    /* This way, it holds for libdwfl's own searches too. */
    const bool is_offline = options->no_debuginfod || !HAVE_DEBUGINFOD;
    if (is_offline)
        unsetenv("DEBUGINFOD_URLS");

    const string_vector *paths = &options->symbol_paths, *implied = &options->implied_symbols;
    ARENA_SCOPE(&worker->scratch);
    string_vector roots = {paths->items, paths->count, paths->count};
    for (size_t i = 0; i < implied->count; i++)
        if (file_is_regular(implied->items[i]) && access(implied->items[i], R_OK) == 0)
            VECTOR_PUSH(&worker->scratch, &roots, implied->items[i]);
    return (struct finder){
        options->debuginfo_path,
        options->sysroot,
        options->package,
        messages,
        roots.count ? store_create(roots.items, roots.count, worker) : nullptr,
        .supplies_tried = (options->has_space ? SUPPLY_FILE : 0U) |
                          (paths->count ? SUPPLY_SYMBOLS : 0U) |
                          (options->sysroot ? SUPPLY_SYSROOT : 0U) |
                          (is_offline || *(getenv("DEBUGINFOD_URLS") ?: "") ? SUPPLY_SERVER : 0U),
        .indexes = options->indexes};
}

uint32_t options_number(const char *name, uint32_t least, uint32_t most)
{
    struct text text = text_of(optarg);
    uint64_t number = 0;
    if (!text_take_digits(&text, 10, &number) || text.size || number < least || number > most)
        fatal_usage("%s takes a number from %u to %u", name, least, most);
    return (uint32_t)number;
}
