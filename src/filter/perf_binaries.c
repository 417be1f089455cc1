#include "filter/perf_binaries.h"

#include "base/sort.h"
#include "module/build_id.h"

#include <dirent.h>

enum { MAX_MAPPINGS = 1024 };

#define KERNEL_NAME "[kernel.kallsyms]"

static const struct module_ref nothing = {.miss = MISS_NO_MODULE};
static const struct module_ref contradicted = {.miss = MISS_BUILD_ID_MISMATCH};

static struct arena *arena_of(const struct perf_binaries *binaries)
{
    return &binaries->kernel.catalog->context->worker->lasting;
}

/* Code that no file on disk holds. */
static bool is_fileless(struct text dso)
{
    static const char *const prefixes[] = {
        "[vdso",          "[vsyscall", "[unknown", "[stack", "[heap", "[anon", "[uprobes",
        "[vectors",       "[sigpage",  "[bpf",     "[guest", "[JIT",  "bpf_",  "//anon",
        "/anon_hugepage", "/memfd:",   "/dev/",    "/SYSV",  "/proc/"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(dso, text_of(prefixes[i])))
            return true;
    return text_ends_with(dso, TEXT(".map")) && text_starts_with(text_basename(dso), TEXT("perf-"));
}

struct perf_binary *perf_binaries_find(struct perf_binaries *binaries, struct text dso)
{
    const uint64_t key = text_hash(dso);
    struct perf_binary *binary = table_find(&binaries->by_name, key);
    if (binary)
        return binary;
    struct arena *arena = arena_of(binaries);
    const bool has_no_file = is_fileless(dso);
    binary = ARENA_NEW(arena, struct perf_binary, .name = arena_string(arena, dso.data, dso.size),
                       .is_kernel =
                           !has_no_file && (text_starts_with(dso, TEXT("[")) ||
                                            text_find(text_basename(dso), TEXT(".ko")) ||
                                            text_starts_with(text_basename(dso), TEXT("vmlinux"))),
                       .is_listed = has_no_file, .ref = &nothing);
    return table_add(&binaries->by_name, key, binary, arena);
}

void perf_binaries_map(struct perf_binaries *binaries, const struct perf_mapping *mapping)
{
    /* The kernel's line ends in the symbol whose address stands in for the file offset. */
    const bool is_kernel = text_starts_with(mapping->path, TEXT(KERNEL_NAME));
    if (!mapping->is_code || is_fileless(mapping->path))
        return;
    struct perf_binary *binary =
        perf_binaries_find(binaries, is_kernel ? TEXT(KERNEL_NAME) : mapping->path);
    struct arena *arena = arena_of(binaries);
    if (is_kernel && !binary->anchor)
        binary->anchor =
            arena_string(arena, mapping->path.data, mapping->path.size) + strlen(KERNEL_NAME);
    if (mapping->build_id.size && !text_equals(mapping->build_id, binary->build_id_hex)) {
        binary->build_id_hex =
            text_of(arena_string(arena, mapping->build_id.data, mapping->build_id.size));
        binary->is_listed = false;
    }

    const struct mapped_range range = {mapping->pid, mapping->start, mapping->size,
                                       mapping->file_offset};
    if (binary->mappings.count < MAX_MAPPINGS)
        VECTOR_PUSH(arena, &binary->mappings, range);
    binary->mappings.items[binary->mapping_count++ % MAX_MAPPINGS] = range;
}

const struct mapped_range *perf_binary_mapping(const struct perf_binary *binary, int64_t pid,
                                               uint64_t ip)
{
    /* Samples usually show the thread, and mappings the process. */
    const struct mapped_range *found = NULL;
    bool agree = true;
    for (size_t age = 1; age <= binary->mappings.count; age++) {
        const struct mapped_range *range =
            &binary->mappings.items[(binary->mapping_count - age) % MAX_MAPPINGS];
        if (ip - range->start >= range->size)
            continue;
        if (range->pid == pid)
            return range;
        agree &= !found || found->start - found->file_offset == range->start - range->file_offset;
        found = range;
    }
    return agree ? found : NULL;
}

/* Adds perf's copies of the file at PATH, the newest first. */
static void list_cached(struct perf_binaries *binaries, struct perf_binary *binary,
                        struct text path)
{
    struct arena *scratch = &binaries->kernel.catalog->context->worker->scratch;
    ARENA_SCOPE(scratch);
    AUTO_FREE char *cache = search_perf_cache();
    AUTO_FREE char *home = xasprintf("%s/%.*s", cache, TEXT_ARGUMENTS(path));
    DIR *directory = opendir(home);
    VECTOR(const char *) paths = {0};
    VECTOR(struct pair) ages = {0};
    for (const struct dirent *entry = directory ? readdir(directory) : NULL; entry;
         entry = readdir(directory)) {
        AUTO_FREE char *folder = xasprintf("%s/%s", home, entry->d_name);
        AUTO_FREE char *copy = xasprintf("%s/elf", folder);
        struct stat status;
        if (stat(copy, &status) != 0 || stat(folder, &status) != 0)
            continue;
        const uint64_t made =
            (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
        VECTOR_PUSH(scratch, &ages, (struct pair){~made, paths.count});
        VECTOR_PUSH(scratch, &paths, arena_string(arena_of(binaries), copy, strlen(copy)));
    }
    if (directory)
        closedir(directory);
    sort_pairs(ages.items, ages.count, scratch);
    for (size_t i = 0; i < ages.count; i++)
        VECTOR_PUSH(arena_of(binaries), &binary->candidates, paths.items[ages.items[i].value]);
}

/* Whether perf has ever sampled the very file that MODULE is. */
static bool is_cached(const struct perf_binary *binary, const struct module *module)
{
    const struct build_id_hex hex = build_id_to_hex(module->main.build_id);
    for (size_t i = 0; hex.digits[0] && i < binary->candidates.count; i++)
        if (strstr(binary->candidates.items[i], hex.digits))
            return true;
    return false;
}

static const struct module_ref *next_candidate(struct perf_binaries *binaries,
                                               struct perf_binary *binary)
{
    const struct module_ref *ref = NULL;
    while (!ref && binary->next_candidate < binary->candidates.count)
        ref = catalog_find_local(binaries->kernel.catalog,
                                 binary->candidates.items[binary->next_candidate++]);
    return ref;
}

static const struct module_ref *first_candidate(struct perf_binaries *binaries,
                                                struct perf_binary *binary)
{
    struct catalog *catalog = binaries->kernel.catalog;
    struct text path = text_of(binary->name);
    if (text_equals(path, TEXT(KERNEL_NAME))) {
        kernel_identify(&binaries->kernel, TEXT(""), binary->build_id_hex);
        return kernel_image(&binaries->kernel);
    }
    if (text_take(&path, TEXT("[")))
        return kernel_module(&binaries->kernel, text_take_field(&path, ']'), binary->build_id_hex);
    const bool is_deleted = text_drop(&path, TEXT(" (deleted)"));
    if (binary->build_id_hex.size)
        return catalog_find(catalog, path, binary->build_id_hex);

    const struct module *chosen = catalog_namesake(catalog, path);
    if (!is_deleted)
        list_cached(binaries, binary, path);
    if (chosen || is_deleted)
        return chosen ? &chosen->self : &nothing;
    if (binary->candidates.count && !catalog_has_file(catalog, path))
        return next_candidate(binaries, binary) ?: &nothing;

    /* If perf has sampled only other builds of this path, it has been rebuilt since. */
    const struct module_ref *ref = catalog_find(catalog, path, TEXT(""));
    if (!ref->module || binary->candidates.count == 0 || is_cached(binary, ref->module) ||
        catalog->context->search.sysroot)
        return ref;
    VECTOR_PUSH(arena_of(binaries), &binary->candidates, ref->module->main.path);
    return next_candidate(binaries, binary) ?: ref;
}

struct module *perf_binary_module(struct perf_binaries *binaries, struct perf_binary *binary)
{
    if (!binary->is_listed) {
        binary->is_listed = true;
        binary->ref = first_candidate(binaries, binary);
    }
    return binary->ref->module;
}

void perf_binary_discredit(struct perf_binaries *binaries, struct perf_binary *binary)
{
    binary->has_bias = binary->is_confirmed = false;
    binary->ref = next_candidate(binaries, binary) ?: &contradicted;
    if (binary->ref == &contradicted)
        report_warning("%s: no longer matches the profile, so its frames are left alone; name the "
                       "right file with -e, "
                       "or use perf record --buildid-mmap and perf script --show-mmap-events",
                       binary->name);
}
