#include "filter/crash_frames.h"

#include "input/symbol_names.h"

enum { LOWEST_PROGRAM = 0x8000 };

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

    /* The pc tells apart functions that share a name, and shows up another build. */
    for (const struct namesake *next = first; next && match->fields[FIELD_PC].size;
         next = next->next)
        if (((next->symbol->address + offset) & PAGE_MASK) ==
                (crash_match_hex(match, FIELD_PC) & PAGE_MASK) &&
            (!found || found->is_local))
            found = next->symbol;
    if (first && !found)
        crash_log_complain(log, module, name);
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

static bool locate_at_run_time(struct crash_log *log, const struct crash_match *match,
                               struct request *request)
{
    struct catalog *catalog = log->kernel.catalog;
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
    request->ref = crash_log_module(log, match);
    const struct module *module = request->ref ? request->ref->module : NULL;
    return module ? module->main.header.e_type == ET_EXEC && module_holds(module, request->address)
                  : request->ref != NULL;
}

static bool locate(struct crash_log *log, const struct crash_match *match, struct request *request)
{
    const enum crash_meaning meaning = match->format->meaning;
    if (meaning == MEANS_IN_MARKUP) {
        crash_log_find_in_markup(log, crash_match_hex(match, FIELD_PC), request);
        return true;
    }
    if (meaning == MEANS_RUN_TIME)
        return locate_at_run_time(log, match, request);

    if (meaning != MEANS_KERNEL_SYMBOL_OFFSET)
        request->ref = crash_log_module(log, match);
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

bool crash_frame_request(struct crash_log *log, struct crash_match *match, struct request *request)
{
    if (match->fields[FIELD_HEAD].size) {
        match->fields[FIELD_MODULE] = crash_log_path_in(log, match->fields[FIELD_HEAD]);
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
