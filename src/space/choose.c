#include "space/choose.h"

#include "base/buffer.h"
#include "base/build_id.h"
#include "base/clock.h"
#include "find/installed.h"
#include "find/perf_cache.h"
#include "find/sysroot.h"

#include <errno.h>
#include <limits.h>
#include <sys/utsname.h>

enum { MAX_CLAIMS = 16384, MAX_PATHS = 16384 };

/* What is known for one claim. */
struct choice {
    /* As of one epoch. Candidates are sought only as far as they are asked for. */
    struct findings {
        uint64_t epoch;
        size_t next_step;
        VECTOR(const struct module_ref *) candidates;
        const struct module_ref *refused; /* The first with another build ID. */
        bool has_met_file;                /* Something is at its path. */
        const struct module_ref *miss;
    } findings;

    /* What takes longer to find out is believed until it is time to retry. */
    struct path_list elsewhere;
    struct retry elsewhere_retry, build_id_retry;
};

struct regular_file {
    uint64_t epoch;
    bool is_there;
};

/* A choice that is being worked on. */
struct choosing {
    struct chooser *chooser;
    struct finder *finder;
    const struct module_claim *claim;
    struct choice *choice;
    struct text id; /* In bytes. */
};

static void forget_choice(void *record)
{
    path_list_clear(&((struct choice *)record)->elsewhere);
}

void chooser_init(struct chooser *chooser, struct catalog *catalog, enum artifact preferred)
{
    *chooser = (struct chooser){catalog, .preferred = preferred, .epoch = 1};
    cache_init(&chooser->choices, sizeof(struct choice), MAX_CLAIMS, forget_choice);
    cache_init(&chooser->regular_files, sizeof(struct regular_file), MAX_PATHS, NULL);
    kernel_trees_init(&chooser->kernel_trees);
}

void chooser_end_batch(struct chooser *chooser)
{
    arena_clear(&chooser->arena);
    chooser_look_afresh(chooser);
}

const struct module_ref *chooser_program(const struct chooser *chooser)
{
    return chooser->named ? space_only_module(chooser->named) : NULL;
}

const struct module_ref *chooser_program_called(const struct chooser *chooser, struct text path)
{
    const struct module_ref *program = chooser_program(chooser);
    struct text name = text_basename(text_of(program ? program->name : ""));
    return program && path.size && text_take(&name, text_basename(path)) &&
                   (name.size == 0 || text_equals(name, TEXT(".debug")))
               ? program
               : NULL;
}

bool chooser_has_file(struct chooser *chooser, struct text path)
{
    if (path.size >= PATH_MAX)
        return false;
    struct regular_file *file = cache_get(&chooser->regular_files, path);
    if (file->epoch != chooser->epoch) {
        AUTO_FREE char *real =
            sysroot_resolve(&chooser->catalog->loader.finder, cache_key(file).data);
        *file = (struct regular_file){chooser->epoch, file_is_regular(real)};
    }
    return file->is_there;
}

static bool names_file(const struct module_claim *claim)
{
    return claim->kind == MODULE_FILE || claim->kind == MODULE_DELETED_FILE;
}

/* The path that the claim gives, in this batch's memory; or NULL. */
static const char *path_of(const struct choosing *choosing)
{
    const struct module_claim *claim = choosing->claim;
    return names_file(claim) && claim->name.size
               ? arena_text(&choosing->chooser->arena, claim->name).data
               : NULL;
}

static void propose(const struct choosing *choosing, struct module *module)
{
    struct findings *findings = &choosing->choice->findings;
    for (size_t i = 0; module && i < findings->candidates.count; i++)
        if (findings->candidates.items[i]->module == module)
            return;
    if (!module)
        return;
    struct arena *arena = &choosing->chooser->arena;
    const struct module_ref own = module_ref_of(module, path_of(choosing));
    const struct module_ref *ref = arena_copy(arena, &own, sizeof own);
    if (choosing->id.size == 0 || text_equals(choosing->id, ref->build_id))
        VECTOR_PUSH(arena, &findings->candidates, ref);
    else if (!findings->refused)
        findings->refused = ref;
}

/* The module at a PATH on this machine, or NULL. A file that will not do is reported. */
static struct module *open_local(const struct choosing *choosing, const char *path)
{
    const char *problem = NULL;
    struct module *module = catalog_open(choosing->chooser->catalog, path, &problem);
    if (problem)
        message_warning(choosing->finder->messages, "%s: %s", path, problem);
    choosing->choice->findings.has_met_file |= module || problem;
    return module;
}

static struct module *open_at_path(const struct choosing *choosing)
{
    const char *path = path_of(choosing);
    AUTO_FREE char *real = path ? sysroot_resolve(choosing->finder, path) : NULL;
    return real ? open_local(choosing, real) : NULL;
}

/* The release that the input gives; for a profile, this machine's. */
static struct text release_of(const struct choosing *choosing, struct utsname *system)
{
    const bool is_running = choosing->claim->producer == BY_PERF && !choosing->finder->sysroot;
    return is_running && uname(system) == 0 ? text_of(system->release) : choosing->claim->release;
}

static void list_elsewhere(const struct choosing *choosing, struct path_list *paths)
{
    struct chooser *chooser = choosing->chooser;
    const struct module_claim *claim = choosing->claim;
    struct utsname system;
    if (claim->kind == MODULE_KERNEL) {
        installed_list_kernel(choosing->finder, release_of(choosing, &system), paths);
    } else if (claim->kind == MODULE_KERNEL_MODULE) {
        const struct module_ref *vmlinux = chooser_program(chooser);
        AUTO_FREE char *path = kernel_trees_find(&chooser->kernel_trees, choosing->finder,
                                                 vmlinux ? vmlinux->name : NULL,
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
    for (const char *copy = NULL; hex.digits[0] && (copy = path_list_next(copies, copy));)
        if (strstr(copy, hex.digits))
            return false;
    return copies->size > 0;
}

static const struct module_ref *named_kernel(const struct choosing *choosing)
{
    /* A kernel is linked in the upper half of the address space. A log's frames are held
     * against their symbols' sizes, so there any file may try. */
    struct space *named = choosing->chooser->named;
    const struct module_ref *program = space_only_module(named);
    if (program &&
        (choosing->claim->producer == BY_LOG || program->low >> (4 * program->address_width - 1)))
        return program;
    return space_module_named(named, TEXT("kernel")) ?: space_module_named(named, TEXT("vmlinux"));
}

/* Each step proposes some candidates. */

static void try_named(const struct choosing *choosing)
{
    const struct chooser *chooser = choosing->chooser;
    const struct module_claim *claim = choosing->claim;
    const struct module_ref *program = chooser_program(chooser);
    if (!chooser->named)
        return;
    if (claim->kind == MODULE_UNNAMED ||
        (program && choosing->id.size && text_equals(program->build_id, choosing->id)))
        propose(choosing, ref_module(program));
    else if (claim->kind == MODULE_KERNEL)
        propose(choosing, ref_module(named_kernel(choosing)));
    else if (claim->kind == MODULE_KERNEL_MODULE)
        propose(choosing, ref_module(space_module_named(chooser->named, claim->name)));
    else if (claim->producer != BY_USER)
        propose(choosing, ref_module(chooser_program_called(chooser, claim->name)));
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
    for (const char *path = NULL; (path = path_list_next(paths, path));)
        propose(choosing, open_local(choosing, path));
}

/* What the steps before have put off. */
static void try_unlikely(const struct choosing *choosing)
{
    const struct module_claim *claim = choosing->claim;
    if (claim->producer == BY_PERF && claim->kind == MODULE_FILE)
        propose(choosing, open_at_path(choosing));
    if (claim->producer == BY_USER && !choosing->choice->findings.has_met_file)
        propose(choosing, ref_module(chooser_program_called(choosing->chooser, claim->name)));
}

static void try_build_id(const struct choosing *choosing)
{
    struct chooser *chooser = choosing->chooser;
    if (choosing->id.size == 0)
        return;
    struct module *module = catalog_find_build_id(chooser->catalog, choosing->id);
    if (!module && retry_is_due(choosing->choice->build_id_retry)) {
        const double started = clock_seconds();
        if (!(module = catalog_search_build_id(chooser->catalog, choosing->id, chooser->preferred)))
            choosing->choice->build_id_retry = retry_after(started);
    }
    propose(choosing, module);
}

static void (*const steps[])(const struct choosing *) = {try_named, try_path, try_elsewhere,
                                                         try_unlikely, try_build_id};

static void say_what_to_supply(const struct choosing *choosing, const char *path)
{
    struct messages *messages = choosing->finder->messages;
    const struct module_claim *claim = choosing->claim;
    const struct findings *findings = &choosing->choice->findings;
    const struct module_ref *refused = findings->refused;
    if (refused)
        message_warning(messages, "%s: refused, since its build ID is %s, not %.*s",
                        module_facts(refused->module)->path,
                        refused->build_id.size ? build_id_to_hex(refused->build_id).digits
                                               : "absent",
                        TEXT_ARGUMENTS(claim->build_id));
    else if (findings->has_met_file)
        return;
    else if (claim->kind == MODULE_KERNEL)
        message_hint(messages, "cannot find vmlinux; name it with -e");
    else if (claim->kind == MODULE_KERNEL_MODULE)
        message_hint(messages, "cannot find the kernel module %.*s; see -e and --sysroot",
                     TEXT_ARGUMENTS(claim->name));
    else if (claim->build_id.size)
        message_warning(messages,
                        "%s%sno file has the build ID %.*s; see --sysroot, --debuginfo-path and "
                        "DEBUGINFOD_URLS",
                        path ?: "", path ? ": " : "", TEXT_ARGUMENTS(claim->build_id));
    else if (claim->kind == MODULE_FILE)
        message_warning(messages, "%s: %s; see --sysroot and -e", path ?: "", strerror(ENOENT));
}

/* The ref that comes after the last candidate. */
static const struct module_ref *give_up(const struct choosing *choosing)
{
    const struct findings *findings = &choosing->choice->findings;
    struct arena *arena = &choosing->chooser->arena;
    const char *path = path_of(choosing);
    if (findings->candidates.count == 0)
        say_what_to_supply(choosing, path);
    return ARENA_NEW(arena, struct module_ref, path, arena_text(arena, choosing->id),
                     .miss = findings->candidates.count || findings->refused
                                 ? MISS_BUILD_ID_MISMATCH
                                 : MISS_NO_MODULE);
}

static struct choice *choice_for(struct chooser *chooser, const struct module_claim *claim)
{
    struct arena *scratch = &chooser->catalog->loader.worker->scratch;
    ARENA_SCOPE(scratch);
    const uint32_t head[] = {claim->producer << 8 | claim->kind, (uint32_t)claim->name.size,
                             (uint32_t)claim->build_id.size};
    const struct text parts[] = {TEXT_OF_OBJECT(head), claim->name, claim->build_id,
                                 claim->release};
    struct buffer key = {.arena = scratch};
    VECTOR_RESERVE(scratch, &key, parts[0].size + parts[1].size + parts[2].size + parts[3].size);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_add(&key, parts[i]);
    return cache_get(&chooser->choices, buffer_text(&key));
}

const struct module_ref *choose(struct chooser *chooser, const struct module_claim *claim,
                                size_t rank)
{
    static const struct module_ref nothing = {.miss = MISS_NO_MODULE};
    if (claim->kind == MODULE_FILELESS)
        return &nothing;
    struct choice *choice = choice_for(chooser, claim);
    struct findings *findings = &choice->findings;
    if (findings->epoch != chooser->epoch)
        *findings = (struct findings){.epoch = chooser->epoch};

    while (rank >= findings->candidates.count && !findings->miss) {
        struct build_id id;
        build_id_from_hex(&id, claim->build_id);
        const struct choosing choosing = {chooser, &chooser->catalog->loader.finder, claim, choice,
                                          build_id_bytes(&id)};
        if (findings->next_step < COUNT_OF(steps))
            steps[findings->next_step++](&choosing);
        else
            findings->miss = give_up(&choosing);
    }
    return rank < findings->candidates.count ? findings->candidates.items[rank] : findings->miss;
}
