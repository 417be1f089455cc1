#include "input/perf/modules.h"

/* Code that no file on disk holds. Returns false for any other. */
static bool is_fileless(struct text dso, enum code_kind *kind)
{
    static const struct {
        const char *prefix;
        enum code_kind kind;
    } names[] = {
        {"[vdso", CODE_NATIVE},       {"[vsyscall", CODE_NATIVE}, {"[unknown", CODE_NATIVE},
        {"[stack", CODE_NATIVE},      {"[uprobes", CODE_NATIVE},  {"[vectors", CODE_NATIVE},
        {"[sigpage", CODE_NATIVE},    {"/proc/", CODE_NATIVE},    {"[guest", CODE_KERNEL},
        {"[bpf", CODE_KERNEL},        {"bpf_", CODE_KERNEL},      {"[heap", CODE_JIT},
        {"[anon", CODE_JIT},          {"[JIT", CODE_JIT},         {"//anon", CODE_JIT},
        {"/memfd:", CODE_JIT},        {"/dev/", CODE_JIT},        {"/SYSV", CODE_JIT},
        {"/anon_hugepage", CODE_JIT},
    };
    for (size_t i = 0; dso.size > 1 && i < countof(names); i++) {
        *kind = names[i].kind;
        if (dso.data[1] == names[i].prefix[1] && text_starts_with(dso, text_of(names[i].prefix)))
            return true;
    }
    *kind = CODE_JIT;
    return text_ends_with(dso, TEXT(".map")) && text_starts_with(text_basename(dso), TEXT("perf-"));
}

struct perf_module perf_module_of(struct text dso)
{
    enum code_kind kind;
    if (is_fileless(dso, &kind))
        return (struct perf_module){{BY_PERF, MODULE_FILELESS, .name = dso}, kind};
    if (text_starts_with(dso, TEXT(PERF_KERNEL_NAME)))
        return (struct perf_module){{BY_PERF, .kind = MODULE_KERNEL}, CODE_KERNEL};
    if (text_take(&dso, TEXT("[")))
        return (struct perf_module){
            {BY_PERF, MODULE_KERNEL_MODULE, .name = text_take_field(&dso, ']')}, CODE_KERNEL};
    const struct text name = text_basename(dso);
    const bool is_deleted = text_drop(&dso, TEXT(" (deleted)"));
    /* perf inject makes a file of each compiled method. */
    kind = text_find(name, TEXT(".ko")) || text_starts_with(name, TEXT("vmlinux")) ? CODE_KERNEL
           : text_starts_with(name, TEXT("jitted-"))                               ? CODE_JIT
                                                                                   : CODE_NATIVE;
    return (struct perf_module){
        {BY_PERF, is_deleted ? MODULE_DELETED_FILE : MODULE_FILE, .name = dso}, kind};
}

bool perf_mapping_convert(const struct perf_mapping *mapping, struct raw_mapping *raw)
{
    const struct perf_module module = perf_module_of(mapping->path);
    *raw = (struct raw_mapping){module.kind == CODE_KERNEL ? KERNEL_TASK : mapping->task.process,
                                module.kind == CODE_KERNEL ? KERNEL_TASK : mapping->task.thread,
                                mapping->start,
                                mapping->size,
                                mapping->file_offset,
                                .module = module.claim};
    raw->module.build_id = mapping->build_id;
    /* The kernel's line ends in the symbol whose address stands in for the file offset. */
    if (module.claim.kind == MODULE_KERNEL)
        raw->anchor = text_after(mapping->path, strlen(PERF_KERNEL_NAME));
    return mapping->is_code && module.claim.kind != MODULE_FILELESS;
}
