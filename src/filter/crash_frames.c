#include "filter/crash_frames.h"

#include "input/symbol_names.h"

#include <ctype.h>
#include <glob.h>

enum { PAGE_MASK = 0xfff, LOWEST_PROGRAM = 0x8000, MAX_MARKUP_RANGES = 16384, MAX_PATH_STARTS = 8 };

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

/* The path at the end of HEAD. It may hold blanks, so only the disk can tell where it starts. */
static struct text path_in(struct crash_log *log, struct text head)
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

static const struct module_ref *find_module(struct crash_log *log, const struct crash_match *match)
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

static void complain(struct crash_log *log, const struct module *module, struct text symbol)
{
    if (table_find(&log->complaints, module->number))
        return;
    table_add(&log->complaints, module->number, log, arena_of(log));
    report_warning("%s: its %.*s is not the one in the log, so it is probably another build",
                   module->main.path, TEXT_ARGUMENTS(symbol));
}

/* The address of the frame in MODULE, going by its symbol; UINT64_MAX if that is unsure. */
static uint64_t by_symbol(struct crash_log *log, struct module *module,
                          const struct crash_match *match)
{
    const struct text name = match->fields[FIELD_SYMBOL];
    const uint64_t offset = crash_match_hex(match, FIELD_NUMBER);
    const struct namesake *first = symbols_named_anyhow(module, name);
    const struct symbol *found = NULL;
    if (match->format->meaning == MEANS_KERNEL_SYMBOL_OFFSET)
        found = namesake_with_size(module, first, crash_match_hex(match, FIELD_SIZE));

    /* Loading moves code by whole pages, which tells apart functions that share a name. */
    for (const struct namesake *next = first; next && match->fields[FIELD_PC].size;
         next = next->next)
        if (((next->symbol->address + offset) & PAGE_MASK) ==
                (crash_match_hex(match, FIELD_PC) & PAGE_MASK) &&
            (!found || found->is_local))
            found = next->symbol;
    if (first && !found)
        complain(log, module, name);
    return found ? found->address + offset : UINT64_MAX;
}

/* Older kernels give the mapping that holds the pc, but not its offset in the file. */
static uint64_t by_segment(const struct module *module, const struct crash_match *match)
{
    const uint64_t pc = crash_match_hex(match, FIELD_PC);
    if (module->main.header.e_type == ET_EXEC)
        return pc;
    uint64_t address = UINT64_MAX;
    for (size_t i = 0; i < module->segments.count; i++) {
        const GElf_Phdr *segment = &module->segments.items[i];
        const uint64_t start = segment->p_vaddr & ~(uint64_t)PAGE_MASK;
        const uint64_t size =
            (segment->p_vaddr + segment->p_memsz - start + PAGE_MASK) & ~(uint64_t)PAGE_MASK;
        if (segment->p_flags & PF_X &&
            (address == UINT64_MAX || size == crash_match_hex(match, FIELD_SIZE)))
            address = start + pc - crash_match_hex(match, FIELD_BASE);
    }
    return address;
}

static bool locate_in_markup(struct crash_log *log, uint64_t pc, struct request *request)
{
    for (size_t i = log->markup_ranges.count; i-- > 0;) {
        const struct markup_range *range = &log->markup_ranges.items[i];
        if (pc - range->start < range->size) {
            request->ref = find_named(log, range->module->path, range->module->id);
            request->address = pc - range->start + range->address;
            break;
        }
    }
    return true;
}

static bool locate_at_run_time(struct crash_log *log, const struct crash_match *match,
                               struct request *request)
{
    struct catalog *catalog = catalog_of(log);
    request->address = crash_match_hex(match, FIELD_PC);
    if (catalog->space_is_chosen && !catalog->space->is_one_file) {
        request->ref = space_find(catalog->space, &request->address);
        return true;
    }
    /* Much that is no frame looks like this, so a missing module is not worth a message. */
    const struct text name = match->fields[FIELD_MODULE];
    if (name.size && !catalog_has_file(catalog, name) && !catalog_namesake(catalog, name) &&
        !(text_find(name, TEXT("/")) && request->address >= LOWEST_PROGRAM))
        return false;
    request->ref = find_module(log, match);
    const struct module *module = request->ref ? request->ref->module : NULL;
    return module ? module->main.header.e_type == ET_EXEC && module_holds(module, request->address)
                  : request->ref != NULL;
}

static bool locate(struct crash_log *log, const struct crash_match *match, struct request *request)
{
    const enum crash_meaning meaning = match->format->meaning;
    if (meaning == MEANS_IN_MARKUP)
        return locate_in_markup(log, crash_match_hex(match, FIELD_PC), request);
    if (meaning == MEANS_RUN_TIME)
        return locate_at_run_time(log, match, request);

    if (meaning != MEANS_KERNEL_SYMBOL_OFFSET)
        request->ref = find_module(log, match);
    else if (match->fields[FIELD_MODULE].size)
        request->ref =
            kernel_module(&log->kernel, match->fields[FIELD_MODULE], match->fields[FIELD_ID]);
    else
        request->ref = kernel_image(&log->kernel);
    struct module *module = request->ref ? request->ref->module : NULL;
    if (!module)
        return request->ref || match->fields[FIELD_SYMBOL].size ||
               match->format->condition == IN_BACKTRACE;

    request->address = crash_match_hex(match, FIELD_NUMBER);
    if (meaning == MEANS_FROM_MODULE_START)
        request->address += module->low;
    else if (meaning == MEANS_FILE_OFFSET &&
             !module_address_of_offset(module, request->address, &request->address))
        request->address = UINT64_MAX;
    else if (meaning == MEANS_IN_SEGMENT)
        request->address = by_segment(module, match);
    else if (match->fields[FIELD_SYMBOL].size)
        request->address = by_symbol(log, module, match);
    return true;
}

static bool is_return_address(const struct crash_log *log, const struct crash_match *match)
{
    const struct crash_format *format = match->format;
    const struct text index = match->fields[FIELD_INDEX];
    const bool is_first = format->callers == CALLERS_BUT_FIRST && index.size &&
                          crash_match_hex(match, FIELD_INDEX) == 0;
    /* No call returns to the start of a function: that is a pointer to it. */
    const bool is_at_start =
        match->fields[FIELD_SYMBOL].size && crash_match_hex(match, FIELD_NUMBER) == 0;
    return format->callers != CALLERS_NONE && !is_first && !is_at_start &&
           !match->fields[FIELD_EXACT].size &&
           (!log->after_signal || format->meaning == MEANS_IN_MARKUP);
}

/* Only the C library has such code, and asking costs a microsecond. */
static bool returns_from_signal(const struct request *request)
{
    const struct module *module = request->ref ? request->ref->module : NULL;
    if (!module || !module_holds(module, request->address))
        return false;
    const struct text name = text_basename(text_of(request->ref->name));
    const bool may_have =
        text_starts_with(name, TEXT("libc.")) || text_starts_with(name, TEXT("libc-")) ||
        text_starts_with(name, TEXT("libpthread")) || image_is_static(&module->main);
    return may_have && module_returns_from_signal(module, request->address);
}

bool crash_log_frame(struct crash_log *log, struct crash_match *match, struct request *request)
{
    if (match->fields[FIELD_HEAD].size) {
        match->fields[FIELD_MODULE] = path_in(log, match->fields[FIELD_HEAD]);
        match->whole = text_between(match->fields[FIELD_MODULE].data, text_end(match->whole));
    }
    *request = (struct request){.input = text_trim(match->whole)};
    if (!locate(log, match, request))
        return false;
    const bool is_trampoline =
        match->format->callers != CALLERS_NONE && returns_from_signal(request);
    if (request->address != UINT64_MAX && !is_trampoline && is_return_address(log, match))
        request->address--;
    log->after_signal = is_trampoline;
    return true;
}
