#include "space/candidates.h"

#include "base/build_id.h"
#include "find/installed.h"
#include "find/perf_cache.h"
#include "find/store.h"
#include "find/sysroot.h"
#include "space/names.h"

#include <sys/utsname.h>

static bool names_file(const struct module_claim *claim)
{
    return claim->kind == MODULE_FILE || claim->kind == MODULE_DELETED_FILE;
}

const char *claimed_path(const struct choosing *choosing)
{
    const struct module_claim *claim = choosing->claim;
    return names_file(claim) && claim->name.size
               ? arena_text(&choosing->chooser->arena, claim->name).data
               : nullptr;
}

/* The module at a PATH on this machine, or null. A file that will not do is reported. */
static struct module *open_local(const struct choosing *choosing, const char *path)
{
    const char *problem = nullptr;
    struct module *module = catalog_open(choosing->chooser->catalog, path, &problem);
    if (problem)
        message_warning(choosing->finder->messages, "%s: %s", path, problem);
    choosing->choice->findings.has_met_file |= module || problem;
    return module;
}

static struct module *open_at_path(const struct choosing *choosing)
{
    const char *path = claimed_path(choosing);
    AUTO_FREE char *real = path ? sysroot_resolve(choosing->finder, path) : nullptr;
    return real ? open_local(choosing, real) : nullptr;
}

/* What a search finds, if it is time for one; or null. */
static struct module *find_by_build_id(const struct choosing *choosing, struct text id,
                                       enum artifact preferred)
{
    if (!retry_is_due(choosing->choice->build_id_retry))
        return nullptr;
    const double started = clock_seconds();
    struct module *module = catalog_search_build_id(choosing->chooser->catalog, id, preferred);
    if (!module || (preferred == ARTIFACT_BINARY && !module_layout(module)->knows_offsets))
        choosing->choice->build_id_retry = retry_after(started);
    return module;
}

static uint32_t richness_of(const struct module *module)
{
    return 2U * module_facts(module)->has_dwarf + module_facts(module)->has_symbol_table;
}

static bool is_one_build(struct module *a, struct module *b)
{
    const struct text id = module_facts(a)->build_id;
    return id.size ? text_equals(id, module_facts(b)->build_id)
                   : module_is_debug_file_of(a, b) || module_is_debug_file_of(b, a);
}

/* The files of one build are one module, and each gives what it has. OTHER may be null. */
static void pool_files(struct module **answers, struct module **binary, struct module *other)
{
    if (!other || !is_one_build(*answers, other))
        return;
    if (richness_of(other) > richness_of(*answers))
        *answers = other;
    if (!module_layout(*binary)->knows_offsets)
        *binary = other;
}

static struct module_ref *ref_for(const struct choosing *choosing, struct module *module)
{
    const struct chooser *chooser = choosing->chooser;
    const struct module_claim *claim = choosing->claim;
    const struct module_facts *facts = module_facts(module);
    struct module *binary = module;
    if (claim->producer != BY_USER && facts->type != ET_REL && claim->kind < MODULE_KERNEL) {
        for (size_t i = 0; i < chooser->programs.count; i++)
            pool_files(&module, &binary, chooser->programs.items[i]->module);
        for (size_t i = 0; i < choosing->choice->findings.stored.count; i++)
            pool_files(&module, &binary, choosing->choice->findings.stored.items[i]);
        if (!module_layout(binary)->knows_offsets)
            pool_files(&module, &binary, open_at_path(choosing));
        if (!module_layout(binary)->knows_offsets && facts->build_id.size)
            pool_files(&module, &binary,
                       find_by_build_id(choosing, facts->build_id, ARTIFACT_BINARY));
    }
    struct module_ref ref = module_ref_of(module, claimed_path(choosing));
    ref.binary = binary;
    return arena_copy(&choosing->chooser->arena, &ref, sizeof ref);
}

static void propose_as(const struct choosing *choosing, struct module *module,
                       enum standing standing)
{
    struct findings *findings = &choosing->choice->findings;
    if (!module)
        return;
    const struct text id = module_facts(module)->build_id;
    if (choosing->id.size && !text_equals(choosing->id, id)) {
        findings->refused = findings->refused ?: module;
        return;
    }
    for (size_t i = 0; i < findings->candidates.count; i++) {
        struct module_ref *known = findings->candidates.items[i];
        if (known->module == module || is_one_build(known->module, module))
            return;
    }
    struct module_ref *ref = ref_for(choosing, module);
    ref->standing = standing;
    VECTOR_PUSH(&choosing->chooser->arena, &findings->candidates, ref);
    findings->likely_count += standing != STRANGER;
}

static void propose(const struct choosing *choosing, struct module *module)
{
    propose_as(choosing, module, PRESUMED);
}

/* The release that the input gives; for a profile, this machine's. */
static struct text release_of(const struct choosing *choosing, struct utsname *system)
{
    const bool is_running = choosing->claim->producer == BY_PERF && !choosing->finder->sysroot;
    return is_running && uname(system) == 0 ? text_of(system->release) : choosing->claim->release;
}

/* Of the files that the options name, the first that is linked as a kernel is: in the upper half
 * of the address space. Its data for each processor may be at 0, though. */
static const struct module_ref *named_vmlinux(const struct chooser *chooser)
{
    for (size_t i = 0; i < chooser->programs.count; i++) {
        const struct module_ref *program = chooser->programs.items[i];
        if (program->high >> (4 * program->address_width - 1))
            return program;
    }
    return nullptr;
}

static void list_elsewhere(const struct choosing *choosing, struct path_list *paths)
{
    struct chooser *chooser = choosing->chooser;
    const struct module_claim *claim = choosing->claim;
    struct utsname system;
    if (claim->kind == MODULE_KERNEL) {
        installed_list_kernel(choosing->finder, release_of(choosing, &system), paths);
    } else if (claim->kind == MODULE_KERNEL_MODULE) {
        const struct module_ref *vmlinux = named_vmlinux(chooser) ?: chooser_program(chooser);
        AUTO_FREE char *path = kernel_trees_find(&chooser->kernel_trees, choosing->finder,
                                                 vmlinux ? vmlinux->name : nullptr,
                                                 release_of(choosing, &system), claim->name);
        if (path)
            path_list_add(paths, path);
    } else if (claim->kind != MODULE_FILE || claim->name.size == 0) {
        return;
    } else if (claim->producer == BY_PERF && choosing->id.size == 0) {
        perf_cache_list(claim->name, paths, &chooser->catalog->loader.worker->scratch);
    } else if (claim->producer == BY_LOG && !text_find(claim->name, TEXT("/")) &&
               !chooser_has_file(chooser, claim->name)) {
        /* Of several with one name, only a build ID could pick the right one. */
        if (installed_list_files(choosing->finder, claim->name, paths) > 1 && !choosing->id.size)
            path_list_clear(paths);
    }
}

/* The files, other than the one at its path, that the claim may mean. */
static const struct path_list *elsewhere(const struct choosing *choosing)
{
    struct choice *choice = choosing->choice;
    if (retry_is_due(choice->elsewhere_retry)) {
        const double started = clock_seconds();
        path_list_clear(&choice->elsewhere);
        list_elsewhere(choosing, &choice->elsewhere);
        choice->elsewhere_retry = retry_after(started);
    }
    return &choice->elsewhere;
}

/* Whether perf has sampled only other builds at the path of MODULE: it was rebuilt since. */
static bool is_newer_than_profile(const struct choosing *choosing, const struct module *module)
{
    if (choosing->claim->producer != BY_PERF || choosing->finder->sysroot)
        return false;
    const struct path_list *copies = elsewhere(choosing);
    const struct build_id_hex hex = build_id_to_hex(module_facts(module)->build_id);
    for (const char *copy = nullptr; hex.digits[0] && (copy = path_list_next(copies, copy));)
        if (strstr(copy, hex.digits))
            return false;
    return copies->size > 0;
}

static bool is_kernel_called(struct text file, struct text name)
{
    return text_take(&file, name) && (file.size == 0 || file.data[0] == '.');
}

/* Whether the claim may mean PROGRAM, a file that the options name, going by their names. */
static bool may_mean(const struct choosing *choosing, const struct module_ref *program)
{
    const struct module_claim *claim = choosing->claim;
    const struct text file = text_basename(text_of(program->name));
    const struct module_ref *vmlinux = named_vmlinux(choosing->chooser);
    switch (claim->kind) {
    case MODULE_UNNAMED:
        return true;
    case MODULE_KERNEL:
        /* A log's frames are held against their symbols' sizes, so there any file may try. */
        return vmlinux ? program == vmlinux
                       : !program->is_relocatable &&
                             (claim->producer == BY_LOG || is_kernel_called(file, TEXT("vmlinux")));
    case MODULE_KERNEL_MODULE:
        return kernel_file_is_called(file, claim->name);
    default:
        return program_is_called(program, claim_file_name(claim));
    }
}

static void propose_programs(const struct choosing *choosing)
{
    const struct chooser *chooser = choosing->chooser;
    for (size_t i = 0; i < chooser->programs.count; i++)
        if (may_mean(choosing, chooser->programs.items[i]))
            propose(choosing, chooser->programs.items[i]->module);
}

/* Several builds may have one name there, and then none is to be presumed. */
static void propose_stored(const struct choosing *choosing)
{
    const struct module_claim *claim = choosing->claim;
    struct findings *findings = &choosing->choice->findings;
    struct store *store = choosing->finder->store;
    if (!store || choosing->id.size || claim->kind == MODULE_UNNAMED)
        return;
    struct path_list paths = {};
    if (claim->kind == MODULE_KERNEL && claim->release.size) {
        AUTO_FREE char *name = string_format("vmlinux-%.*s", TEXT_ARGUMENTS(claim->release));
        store_find_name(store, text_of(name), is_kernel_called, &paths);
    }
    if (paths.size == 0)
        store_find_name(
            store, claim_file_name(claim),
            claim->kind == MODULE_KERNEL_MODULE ? kernel_file_is_called : file_is_called, &paths);
    for (const char *path = nullptr; (path = path_list_next(&paths, path));) {
        struct module *module =
            text_ends_with(text_of(path), TEXT(".index"))
                ? open_local(choosing, path)
                : catalog_open(choosing->chooser->catalog, path, &(const char *){});
        if (module)
            VECTOR_PUSH(&choosing->chooser->arena, &findings->stored, module);
    }
    path_list_clear(&paths);

    const size_t first = findings->candidates.count;
    for (size_t i = 0; i < findings->stored.count; i++)
        propose(choosing, findings->stored.items[i]);
    const size_t count = findings->candidates.count - first;
    for (size_t i = 0; count > 1 && i < count; i++)
        findings->candidates.items[first + i]->standing = RIVAL;
    /* A list has no evidence to choose by. */
    if (count > 1 && claim->producer == BY_USER) {
        findings->likely_count = findings->candidates.count = first;
        findings->has_met_file = true;
        message_warning(
            choosing->finder->messages,
            "%.*s: --symbols has several builds of that name; name one by its path or its build ID",
            TEXT_ARGUMENTS(claim->name));
    }
}

/* Each step proposes some candidates. */

static void try_named(const struct choosing *choosing)
{
    const struct chooser *chooser = choosing->chooser;
    const struct module_claim *claim = choosing->claim;
    for (size_t i = 0; choosing->id.size && i < chooser->programs.count; i++)
        if (text_equals(chooser->programs.items[i]->build_id, choosing->id))
            propose(choosing, chooser->programs.items[i]->module);
    if (claim->producer != BY_USER)
        propose_programs(choosing);

    struct space *space = chooser->named && !chooser_program(chooser) ? chooser->named : nullptr;
    if (space && claim->kind == MODULE_KERNEL)
        propose(choosing, ref_module(space_module_named(space, TEXT("kernel"))
                                         ?: space_module_named(space, TEXT("vmlinux"))));
    if (space && claim->kind == MODULE_KERNEL_MODULE)
        propose(choosing, ref_module(space_module_named(space, claim->name)));
}

static void try_stored(const struct choosing *choosing)
{
    if (choosing->claim->producer != BY_USER)
        propose_stored(choosing);
}

static void try_path(const struct choosing *choosing)
{
    if (choosing->claim->kind == MODULE_DELETED_FILE && choosing->id.size == 0)
        return;
    struct module *module = open_at_path(choosing);
    if (module && !is_newer_than_profile(choosing, module))
        propose(choosing, module);
}

static void try_elsewhere(const struct choosing *choosing)
{
    const struct path_list *paths = elsewhere(choosing);
    for (const char *path = nullptr; (path = path_list_next(paths, path));)
        propose(choosing, open_local(choosing, path));
}

/* What the steps before have put off. */
static void try_unlikely(const struct choosing *choosing)
{
    const struct module_claim *claim = choosing->claim;
    if (claim->producer == BY_PERF && claim->kind == MODULE_FILE)
        propose(choosing, open_at_path(choosing));
    if (claim->producer == BY_USER && !choosing->choice->findings.has_met_file) {
        propose_programs(choosing);
        propose_stored(choosing);
    }
}

static void try_build_id(const struct choosing *choosing)
{
    struct chooser *chooser = choosing->chooser;
    if (choosing->id.size)
        propose(choosing, catalog_find_build_id(chooser->catalog, choosing->id)
                              ?: find_by_build_id(choosing, choosing->id, chooser->preferred));
}

/* A log may know a file by another name, or by a process title. */
static void try_strangers(const struct choosing *choosing)
{
    const struct chooser *chooser = choosing->chooser;
    const struct module_claim *claim = choosing->claim;
    if (claim->producer != BY_LOG || claim->kind != MODULE_FILE || choosing->id.size)
        return;
    for (size_t i = 0; i < chooser->programs.count; i++)
        propose_as(choosing, chooser->programs.items[i]->module, STRANGER);
}

bool candidates_seek(const struct choosing *choosing)
{
    static void (*const steps[])(const struct choosing *) = {
        try_named, try_stored, try_path, try_elsewhere, try_unlikely, try_build_id, try_strangers};
    struct findings *findings = &choosing->choice->findings;
    if (findings->next_step == countof(steps))
        return false;
    steps[findings->next_step++](choosing);
    return true;
}
