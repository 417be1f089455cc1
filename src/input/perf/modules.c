#include "input/perf/modules.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* Code that no file on disk holds. */
static bool is_fileless(struct text dso)
{
    static const char *const prefixes[] = {
        "[vdso",          "[vsyscall", "[unknown", "[stack", "[heap", "[anon", "[uprobes",
        "[vectors",       "[sigpage",  "[bpf",     "[guest", "[JIT",  "bpf_",  "//anon",
        "/anon_hugepage", "/memfd:",   "/dev/",    "/SYSV",  "/proc/"};
    for (size_t i = 0; dso.size > 1 && i < countof(prefixes); i++)
        if (dso.data[1] == prefixes[i][1] && text_starts_with(dso, text_of(prefixes[i])))
            return true;
    return text_ends_with(dso, TEXT(".map")) && text_starts_with(text_basename(dso), TEXT("perf-"));
}

struct perf_module perf_module_of(struct text dso)
{
    if (is_fileless(dso))
        return (struct perf_module){.claim = {BY_PERF, MODULE_FILELESS, .name = dso}};
    if (text_starts_with(dso, TEXT(KERNEL_NAME)))
        return (struct perf_module){{BY_PERF, .kind = MODULE_KERNEL}, true};
    if (text_take(&dso, TEXT("[")))
        return (struct perf_module){
            {BY_PERF, MODULE_KERNEL_MODULE, .name = text_take_field(&dso, ']')}, true};
    const struct text name = text_basename(dso);
    const bool is_deleted = text_drop(&dso, TEXT(" (deleted)"));
    return (struct perf_module){
        {BY_PERF, is_deleted ? MODULE_DELETED_FILE : MODULE_FILE, .name = dso},
        text_find(name, TEXT(".ko")) || text_starts_with(name, TEXT("vmlinux"))};
}

bool perf_mapping_convert(const struct perf_mapping *mapping, struct raw_mapping *raw)
{
    const struct perf_module module = perf_module_of(mapping->path);
    *raw = (struct raw_mapping){module.is_in_kernel ? KERNEL_TASK : mapping->task.process,
                                module.is_in_kernel ? KERNEL_TASK : mapping->task.thread,
                                mapping->start,
                                mapping->size,
                                mapping->file_offset,
                                .module = module.claim};
    raw->module.build_id = mapping->build_id;
    /* The kernel's line ends in the symbol whose address stands in for the file offset. */
    if (module.claim.kind == MODULE_KERNEL)
        raw->anchor = text_after(mapping->path, strlen(KERNEL_NAME));
    return mapping->is_code && module.claim.kind != MODULE_FILELESS;
}
