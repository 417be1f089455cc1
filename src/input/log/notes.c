#include "input/log/notes.h"

enum { MAX_MODULES = 16384 };

static void forget(void *record)
{
    struct noted_module *module = record;
    free(module->name);
    free(module->build_id);
    *module = (struct noted_module){};
}

void log_notes_init(struct log_notes *notes)
{
    *notes = (struct log_notes){};
    cache_init(&notes->modules, sizeof(struct noted_module), MAX_MODULES, forget);
    cache_init(&notes->markup_modules, sizeof(struct noted_module), MAX_MODULES, forget);
    cache_init(&notes->based_modules, sizeof(struct noted_module), MAX_MODULES, forget);
}

static struct text noted(const char *string)
{
    return text_of(string ?: "");
}

static void note(char **string, struct text text)
{
    free(*string);
    *string = text.size ? xstrndup(text.data, text.size) : nullptr;
}

static struct noted_module *markup_module(struct log_notes *notes, const struct crash_match *match)
{
    uint64_t number = 0;
    text_to_number(match->fields[FIELD_INDEX], &number);
    return cache_get(&notes->markup_modules, TEXT_OF_OBJECT(number));
}

/* A crash's modules are all named before its frames. */
static void forget_last_crash(struct log_notes *notes)
{
    if (notes->are_used)
        cache_clear(&notes->modules);
    notes->are_used = false;
}

void log_notes_take(struct log_notes *notes, const struct crash_match *match, struct placer *placer)
{
    const struct text name = match->fields[FIELD_MODULE], id = match->fields[FIELD_ID];
    const uint64_t base = crash_match_value(match, FIELD_BASE),
                   offset = crash_match_value(match, FIELD_NUMBER);
    struct noted_module *module = nullptr;
    switch (match->format->meaning) {
    case TELLS_CRASH:
        forget_last_crash(notes);
        note(&notes->kernel.build_id, TEXT(""));
        break;
    case TELLS_MODULE:
        forget_last_crash(notes);
        module = cache_get(&notes->modules, text_basename(name));
        if (text_find(name, TEXT("/")))
            note(&module->name, name);
        note(&module->build_id, id);
        break;
    case TELLS_MODULE_BASE:
        module = cache_get(&notes->based_modules, TEXT_OF_OBJECT(base));
        note(&module->name, name);
        note(&module->build_id, id);
        break;
    case TELLS_MAPPING:
        if (crash_match_value(match, FIELD_PC) > base)
            placer_map(placer,
                       &(struct raw_mapping){MAPS_TASK, MAPS_TASK, base,
                                             crash_match_value(match, FIELD_PC) - base, offset,
                                             .module = log_claim_of_file(name, id)});
        break;
    case TELLS_KERNEL:
        note(&notes->kernel.build_id, id);
        note(&notes->kernel.name, match->fields[FIELD_RELEASE]);
        break;
    case TELLS_MARKUP_RESET:
        placer_exec(placer, MARKUP_TASK);
        cache_clear(&notes->markup_modules);
        break;
    case TELLS_MARKUP_MODULE:
        module = markup_module(notes, match);
        note(&module->name, name);
        note(&module->build_id, id);
        break;
    case TELLS_MARKUP_RANGE:
        module = markup_module(notes, match);
        if (module->build_id)
            placer_map(placer,
                       &(struct raw_mapping){MARKUP_TASK, MARKUP_TASK, base,
                                             crash_match_value(match, FIELD_SIZE), offset,
                                             .module = log_claim_of_file(noted(module->name),
                                                                         noted(module->build_id))});
        break;
    default:
        break;
    }
}

struct module_claim log_claim_of_file(struct text name, struct text build_id)
{
    const bool is_vdso = text_starts_with(name, TEXT("linux-vdso")) ||
                         text_starts_with(name, TEXT("linux-gate")) ||
                         text_equals(name, TEXT("[vdso]"));
    return (struct module_claim){BY_LOG, is_vdso ? MODULE_FILELESS : MODULE_FILE, name,
                                 .build_id = build_id};
}

struct module_claim log_notes_complete(struct log_notes *notes, struct module_claim claim)
{
    notes->are_used = true;
    const struct noted_module *told = cache_find(&notes->modules, text_basename(claim.name));
    const bool has_path = text_find(claim.name, TEXT("/"));
    if (!told || (has_path && told->name && !text_equals(claim.name, noted(told->name))))
        return claim;
    claim.name = told->name ? noted(told->name) : claim.name;
    claim.build_id = noted(told->build_id);
    return claim;
}

bool log_notes_find_base(struct log_notes *notes, uint64_t base, struct module_claim *claim)
{
    const struct noted_module *told = cache_find(&notes->based_modules, TEXT_OF_OBJECT(base));
    if (told)
        *claim = log_claim_of_file(noted(told->name), noted(told->build_id));
    return told;
}

struct module_claim log_notes_kernel(const struct log_notes *notes, struct text name,
                                     struct text build_id)
{
    return (struct module_claim){BY_LOG, name.size ? MODULE_KERNEL_MODULE : MODULE_KERNEL, name,
                                 name.size ? build_id : noted(notes->kernel.build_id),
                                 .release = noted(notes->kernel.name)};
}
