#include "filter/crash_log.h"

#include <ctype.h>
#include <glob.h>

enum { MAX_MARKUP_RANGES = 16384, MAX_PATH_STARTS = 8 };

/* A module that the log has described, to be looked for once a frame is in it. */
struct log_module {
    struct text path, id;
    bool is_searched;
};

static struct catalog *catalog_of(const struct crash_log *log)
{
    return log->kernel.catalog;
}

static struct arena *arena_of(const struct crash_log *log)
{
    return &catalog_of(log)->context->worker->lasting;
}

/* Sets *KEPT to a lasting copy of TEXT. The same crash may be logged without end. */
static void keep(const struct crash_log *log, struct text *kept, struct text text)
{
    if (!text_equals(*kept, text))
        *kept = (struct text){arena_string(arena_of(log), text.data, text.size), text.size};
}

static struct log_module *entry_for(const struct crash_log *log, struct table *table, uint64_t key)
{
    return table_find(table, key)
               ?: table_add(table, key, ARENA_ZEROS(arena_of(log), struct log_module, 1),
                            arena_of(log));
}

static struct log_module *markup_module(struct crash_log *log, const struct crash_match *match)
{
    uint64_t number = 0;
    text_to_number(match->fields[FIELD_INDEX], &number);
    return entry_for(log, &log->markup_modules, number);
}

void crash_log_note(struct crash_log *log, const struct crash_match *match)
{
    const struct text name = match->fields[FIELD_MODULE], id = match->fields[FIELD_ID];
    struct log_module *module = NULL;
    switch (match->format->meaning) {
    case TELLS_MODULE:
        module = entry_for(log, &log->modules, text_hash(text_basename(name)));
        if (text_find(name, TEXT("/")))
            keep(log, &module->path, name);
        keep(log, &module->id, id);
        break;
    case TELLS_KERNEL:
        kernel_identify(&log->kernel, match->fields[FIELD_RELEASE], id);
        break;
    case TELLS_MARKUP_RESET:
        log->markup_ranges.count = 0;
        break;
    case TELLS_MARKUP_MODULE:
        module = markup_module(log, match);
        keep(log, &module->path, name);
        keep(log, &module->id, id);
        break;
    case TELLS_MARKUP_RANGE:
        if (log->markup_ranges.count == MAX_MARKUP_RANGES)
            log->markup_ranges.count = 0;
        module = markup_module(log, match);
        VECTOR_PUSH(arena_of(log), &log->markup_ranges,
                    (struct markup_range){crash_match_hex(match, FIELD_BASE),
                                          crash_match_hex(match, FIELD_SIZE),
                                          crash_match_hex(match, FIELD_NUMBER), module});
        break;
    default:
        break;
    }
}

/* Sets the path of MODULE to that of the one installed file called NAME, if there is just one. */
static void find_installed(struct crash_log *log, struct log_module *module, struct text name)
{
    const char *root = catalog_of(log)->context->search.sysroot ?: "";
    AUTO_FREE char *pattern =
        xasprintf("%s/{usr/,}{lib/*-linux-*,lib64,lib,bin,sbin}/%.*s", root, TEXT_ARGUMENTS(name));
    glob_t found = {0};
    if (!strpbrk(text_basename(text_of(pattern)).data, "*?[{\\") &&
        glob(pattern, GLOB_BRACE, NULL, &found) == 0) {
        struct stat first, other;
        bool is_unique = stat(found.gl_pathv[0], &first) == 0;
        for (size_t i = 1; is_unique && i < found.gl_pathc; i++)
            is_unique = stat(found.gl_pathv[i], &other) != 0 || other.st_ino == first.st_ino;
        if (is_unique || module->id.size)
            keep(log, &module->path, text_of(found.gl_pathv[0] + strlen(root)));
    }
    globfree(&found);
}

/* The module that a frame calls NAME, with all that the log has said of it. */
static const struct module_ref *find_named(struct crash_log *log, struct text name, struct text id)
{
    struct catalog *catalog = catalog_of(log);
    const uint64_t key = text_hash(text_basename(name));
    if (name.size == 0 || text_find(name, TEXT("/"))) {
        const struct log_module *told = id.size ? NULL : table_find(&log->modules, key);
        return catalog_find(catalog, name, told ? told->id : id);
    }

    struct log_module *module = entry_for(log, &log->modules, key);
    const struct module *chosen = catalog_namesake(catalog, name);
    if (chosen)
        return catalog_find_chosen(catalog, id.size ? id : module->id);
    if (!module->is_searched && module->path.size == 0 && !catalog_has_file(catalog, name))
        find_installed(log, module, name);
    module->is_searched = true;
    return catalog_find(catalog, module->path.size ? module->path : name,
                        id.size ? id : module->id);
}

/* Whether a path may start with REST, after PREFIX. */
static bool may_start_path(struct text prefix, struct text rest, bool is_rooted)
{
    if (prefix.size == 0)
        return true;
    const char before = text_end(prefix)[-1];
    if (is_blank(before) || before == '"' || before == '\'' || before == '=')
        return true;
    /* A colour ends in "m", and syslog writes a newline as "#012". */
    return is_rooted && before != '.' && before != '/' &&
           (rest.data[0] == '.' || strchr(":|])>,;m", before) ||
            text_ends_with(prefix, TEXT("#012")));
}

struct text crash_log_path_in(struct crash_log *log, struct text head)
{
    struct text last_word = TEXT(""), last_rooted = TEXT("");
    for (size_t at = head.size, tries = 0; at-- > 0 && tries < MAX_PATH_STARTS;) {
        const struct text path = text_after(head, at);
        const bool is_rooted = path.data[0] == '/' || text_starts_with(path, TEXT("./")) ||
                               text_starts_with(path, TEXT("../"));
        if ((last_word.size && !is_rooted) ||
            !may_start_path((struct text){head.data, at}, path, is_rooted))
            continue;
        if (catalog_has_file(catalog_of(log), path))
            return path;
        tries++;
        const bool starts_word = at == 0 || !isalnum((unsigned char)head.data[at - 1]);
        last_word = last_word.size || !starts_word ? last_word : path;
        last_rooted = last_rooted.size || !starts_word || !is_rooted ? last_rooted : path;
    }
    return last_rooted.size ? last_rooted : last_word.size ? last_word : head;
}

const struct module_ref *crash_log_module(struct crash_log *log, const struct crash_match *match)
{
    struct catalog *catalog = catalog_of(log);
    const struct text name = match->fields[FIELD_MODULE];
    struct text id = match->fields[FIELD_ID];
    if (name.size && match->format->id_is_of_program)
        id.size = 0;
    if (name.size || (id.size && !match->format->id_is_of_program))
        return find_named(log, name, id);
    if (id.size)
        return catalog_find_chosen(catalog, id);
    const struct module *chosen = catalog_chosen_module(catalog);
    if (!chosen && !log->has_asked_for_program && match->format->condition == IN_BACKTRACE) {
        report_warning("some frames name no module; name it with -e");
        log->has_asked_for_program = true;
    }
    return chosen ? &chosen->self : NULL;
}

void crash_log_complain(struct crash_log *log, const struct module *module, struct text symbol)
{
    if (table_find(&log->complaints, module->number))
        return;
    table_add(&log->complaints, module->number, log, arena_of(log));
    report_warning("%s: its %.*s is not the one in the log, so it is probably another build",
                   module->main.path, TEXT_ARGUMENTS(symbol));
}

void crash_log_find_in_markup(struct crash_log *log, uint64_t pc, struct request *request)
{
    for (size_t i = log->markup_ranges.count; i-- > 0;) {
        const struct markup_range *range = &log->markup_ranges.items[i];
        if (pc - range->start < range->size) {
            request->ref = find_named(log, range->module->path, range->module->id);
            request->address = pc - range->start + range->address;
            return;
        }
    }
}
