#include "space/space.h"

#include "base/build_id.h"
#include "base/clock.h"
#include "base/console.h"
#include "find/advice.h"
#include "find/kernel_tree.h"
#include "index/file.h"
#include "space/discover.h"

#include <errno.h>

struct space_module {
    struct text kernel_name; /* Its key in `by_name`. */
    struct module_ref ref;

    /* While its file cannot be had. */
    struct retry retry;
    uint64_t batch_number; /* The last that asked for it. */
};

/* For the hash of each name, the first module that has one with it. That is only where to start
 * looking, so no name need be kept, and modules are free to load their symbols anew. */
struct symbol_directory {
    struct table first_module;
    size_t module_count; /* So many are in it. */
    struct retry retry;  /* For starting again, in case a debug file has brought more symbols. */
    struct arena arena;
};

struct space {
    struct loader *loader;
    struct module_set *set; /* Null for one file. */
    struct space_module *modules;
    size_t count;
    uint8_t class; /* Of a core dump. */
    struct table by_name;
    struct arena arena;
    struct symbol_directory symbols[DEMANGLING_COUNT];
};

static struct space *space_of_module(struct catalog *catalog, struct module *module)
{
    catalog_pin(catalog, module);
    return MEMORY_NEW(struct space, &catalog->loader,
                      .modules =
                          MEMORY_NEW(struct space_module, .ref = module_ref_of(module, nullptr)),
                      .count = 1);
}

static struct space *space_of_set(struct catalog *catalog, struct module_set *set, uint8_t class)
{
    return MEMORY_NEW(struct space, &catalog->loader, set,
                      memory_zeros(set->count * sizeof(struct space_module)), set->count,
                      .class = class);
}

static struct space *open_by_build_id(struct catalog *catalog, const struct space_spec *spec,
                                      char **problem)
{
    struct build_id id;
    if (!build_id_from_hex(&id, text_of(spec->argument)))
        fatal_usage("'%s' is not a build ID", spec->argument);
    struct module *module = catalog_search_build_id(catalog, build_id_bytes(&id), spec->preferred);
    if (module)
        return space_of_module(catalog, module);
    *problem = string_format("no file has the build ID %s; %s", spec->argument,
                             advise(&catalog->loader.finder, SUPPLY_SYMBOLS | SUPPLY_SERVER).text);
    return nullptr;
}

/* What the index at PATH, which has a PROBLEM, was made of; or null. */
static struct module *find_indexed(struct catalog *catalog, const char *path, const char *problem,
                                   enum artifact preferred)
{
    struct build_id id;
    struct module *module = index_is_at(path, &id) && id.size
                                ? catalog_search_build_id(catalog, build_id_bytes(&id), preferred)
                                : nullptr;
    if (module)
        message_error(catalog->loader.finder.messages, "%s: %s; using %s", path, problem,
                      module_facts(module)->path);
    return module;
}

struct space *space_open(struct catalog *catalog, const struct space_spec *spec, char **problem)
{
    struct finder *finder = &catalog->loader.finder;
    struct opened opened = {};
    struct module_set *set = nullptr;
    uint8_t class = ELFCLASSNONE;
    const char *subject = spec->kind < SPACE_KERNEL ? spec->argument : "the kernel";
    switch (spec->kind) {
    case SPACE_FILE:
        subject = spec->executable;
        opened = open_path(&catalog->loader, subject);
        set = opened.archive;
        if (opened.problem)
            opened.module = find_indexed(catalog, subject, opened.problem, spec->preferred);
        break;
    case SPACE_BUILD_ID:
        return open_by_build_id(catalog, spec, problem);
    case SPACE_CORE:
        if (!spec->executable || file_stamp_at(spec->executable, &(struct file_stamp){})) {
            set = discover_core(finder, subject, spec->executable, &class, &opened.problem);
        } else {
            subject = spec->executable;
            opened.problem = strerror(errno);
        }
        break;
    case SPACE_PROCESS:
        set = discover_process(finder, subject, spec->is_unwound, &opened.problem);
        break;
    case SPACE_MAPS:
        set = discover_maps(finder, subject, &opened.problem);
        break;
    case SPACE_KERNEL:
        set = discover_running_kernel(finder, &opened.problem);
        break;
    case SPACE_OFFLINE_KERNEL:
        set = discover_installed_kernel(finder, spec->argument, &opened.problem);
        break;
    }
    if (set || opened.module)
        return set ? space_of_set(catalog, set, class) : space_of_module(catalog, opened.module);
    *problem = string_format("%s: %s", subject, opened.problem);
    return nullptr;
}

const struct module_ref *space_only_module(const struct space *space)
{
    return space->set ? nullptr : &space->modules[0].ref;
}

struct module_set *space_set(const struct space *space)
{
    return space->set;
}

size_t space_count(const struct space *space)
{
    return space->count;
}

/* Requests of this batch may point to the ref already, so it changes only as a batch begins. */
static void load(struct space *space, size_t index)
{
    struct space_module *own = &space->modules[index];
    struct set_member *member = &space->set->members[index];
    const double started = clock_seconds();
    struct module *module = module_of_member(space->loader, member, false);
    const struct text id = set_member_build_id(member);
    if (!module && !own->ref.name)
        message_hint(space->loader->finder.messages, "%s: %s%s; %s", member->name,
                     id.size ? "no file has the build ID " : "cannot find its file",
                     build_id_to_hex(id).digits,
                     advise(&space->loader->finder,
                            SUPPLY_SYMBOLS | SUPPLY_SYSROOT | (id.size ? SUPPLY_SERVER : 0))
                         .text);
    own->ref = module ? module_ref_of(module, nullptr)
                      : (struct module_ref){member->name, id, .miss = MISS_NO_MODULE};
    own->retry = retry_after(started);
}

const struct module_ref *space_module(struct space *space, size_t index)
{
    struct space_module *own = &space->modules[index];
    if (!own->ref.module && own->batch_number != space->loader->batch_number) {
        own->batch_number = space->loader->batch_number;
        if (retry_is_due(own->retry))
            load(space, index);
    }
    return &own->ref;
}

static struct space_module *look_up(const struct space *space, struct text kernel_name)
{
    return table_find_text(&space->by_name, text_hash(kernel_name), kernel_name);
}

const struct module_ref *space_module_named(struct space *space, struct text name)
{
    char room[MAX_MODULE_NAME_SIZE];
    const size_t unindexed = space->by_name.count ? 0 : space->count;
    for (size_t i = 0; i < unindexed; i++) {
        struct space_module *own = &space->modules[i];
        const char *path = space->set ? space->set->members[i].name : own->ref.name;
        own->kernel_name =
            arena_text(&space->arena, kernel_module_name(text_basename(text_of(path)), room));
        if (!look_up(space, own->kernel_name))
            table_add(&space->by_name, text_hash(own->kernel_name), own, &space->arena);
    }
    const struct space_module *found = look_up(space, kernel_module_name(name, room));
    return found ? space_module(space, (size_t)(found - space->modules)) : nullptr;
}

static void add_symbols(struct space *space, struct symbol_directory *directory,
                        enum demangling how)
{
    const size_t index = directory->module_count++;
    struct module *module = space_module(space, index)->module;
    if (!module || !module_prepare(module))
        return;
    const struct symbol_names *names = module_symbol_names(module, how);
    for (size_t i = module_symbols(module, space->loader->worker)->count; i-- > 0;) {
        const uint64_t hash = text_hash(symbol_names_spelling(names, i));
        if (!table_find(&directory->first_module, hash))
            table_add(&directory->first_module, hash, &space->modules[index], &directory->arena);
    }
}

size_t space_first_with_symbol(struct space *space, struct text name, enum demangling how)
{
    struct symbol_directory *directory = &space->symbols[how];
    const uint64_t hash = text_hash(symbol_without_version(name));
    const struct space_module *first = table_find(&directory->first_module, hash);
    if (!first && directory->module_count == space->count && retry_is_due(directory->retry)) {
        arena_destroy(&directory->arena);
        *directory = (struct symbol_directory){};
    }
    for (const double started = first ? 0 : clock_seconds();
         !first && directory->module_count < space->count;
         directory->retry = retry_after(started)) {
        add_symbols(space, directory, how);
        first = table_find(&directory->first_module, hash);
    }
    return first ? (size_t)(first - space->modules) : space->count;
}

const struct module_ref *space_find(struct space *space, uint64_t *address)
{
    if (!space->set)
        return &space->modules[0].ref;
    const struct set_member *member = module_set_find(space->set, *address);
    if (!member)
        return nullptr;
    const struct module_ref *ref = space_module(space, (size_t)(member - space->set->members));
    if (ref->module)
        *address += space->set->offset - member->bias;
    return ref;
}

uint64_t space_address(const struct space *space, size_t index, uint64_t address)
{
    return space->set ? address + space->set->members[index].bias - space->set->offset : address;
}

uint32_t space_address_width(struct space *space)
{
    for (size_t i = 0; !space->class && i < space->count; i++)
        if (space_module(space, i)->module)
            return space->modules[i].ref.address_width;
    return space->class == ELFCLASS32 ? 8 : 16;
}
