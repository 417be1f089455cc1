#include "module/catalog.h"

#include "module/build_id.h"

#include <errno.h>

/* Stands for the file of -e. No path has a NUL in it. */
#define CHOSEN TEXT("\0chosen")

/* A question that catalog_find has answered. */
struct named {
    struct text path, hex;
    struct module_ref ref;
};

/* A file that has been opened, or has failed to. */
struct opened {
    struct module *module;
};

static struct arena *arena_of(const struct catalog *catalog)
{
    return &catalog->context->worker->lasting;
}

static struct module *remember(struct catalog *catalog, const struct space *space)
{
    struct module *module = space && space->is_one_file ? space->modules.items[0] : NULL;
    const uint64_t key = module ? text_hash(module->main.build_id) : 0;
    if (module && module->main.build_id.size && !table_find(&catalog->by_build_id, key))
        table_add(&catalog->by_build_id, key, module, arena_of(catalog));
    return module;
}

static struct opened *remember_file(struct catalog *catalog, const struct stat *status,
                                    const struct space *space)
{
    return table_add(&catalog->by_inode, inode_key(status),
                     ARENA_NEW(arena_of(catalog), struct opened, remember(catalog, space)),
                     arena_of(catalog));
}

static const char *describe_space(const struct space_spec *spec)
{
    return spec->kind == SPACE_FILE    ? spec->executable
           : spec->kind < SPACE_KERNEL ? spec->argument
                                       : "the kernel";
}

void catalog_choose_space(struct catalog *catalog, const struct space_spec *spec)
{
    struct stat status;
    if (spec->executable && stat(spec->executable, &status) != 0)
        report_fatal("%s: %s", spec->executable, strerror(errno));
    const char *problem = NULL;
    catalog->space = space_open(catalog->context, spec, &problem);
    if (!catalog->space)
        report_fatal("%s: %s", describe_space(spec), problem);
    catalog->space_is_chosen = catalog->space_is_tried = true;
    if (spec->kind == SPACE_FILE && spec->executable)
        remember_file(catalog, &status, catalog->space);
}

static struct space *open_by_id(struct catalog *catalog, struct text id)
{
    struct found found = {.descriptor = -1};
    if (!search_by_id(&catalog->context->search, id, catalog->preferred, &found))
        return NULL;
    const char *problem = NULL;
    struct space *space = space_adopt(catalog->context, &found, &problem);
    if (!space)
        report_warning("%s: %s", build_id_to_hex(id).digits, problem);
    remember(catalog, space);
    return space;
}

void catalog_choose_build_id(struct catalog *catalog, struct text hex)
{
    struct build_id id;
    if (!build_id_from_hex(&id, hex))
        report_usage("'%.*s' is not a build ID", TEXT_ARGUMENTS(hex));
    catalog->space = open_by_id(catalog, build_id_bytes(&id));
    if (!catalog->space)
        report_fatal("no file has the build ID %.*s; see --debuginfo-path and DEBUGINFOD_URLS",
                     TEXT_ARGUMENTS(hex));
    catalog->space_is_chosen = catalog->space_is_tried = true;
}

struct space *catalog_default_space(struct catalog *catalog)
{
    if (!catalog->space_is_tried) {
        catalog->space_is_tried = true;
        const char *problem = NULL;
        catalog->space =
            space_open(catalog->context, &(struct space_spec){SPACE_FILE, "a.out", NULL}, &problem);
        if (!catalog->space)
            report_error(catalog->context->report, "a.out: %s; name the binary with -e", problem);
    }
    return catalog->space;
}

/* The module in the file at PATH, or NULL. Sets *IS_ABSENT if there is no such
 * file; any other failure is reported here. */
static struct module *open_by_path(struct catalog *catalog, const char *path, bool *is_absent)
{
    struct stat status;
    *is_absent = stat(path, &status) != 0;
    if (*is_absent)
        return NULL;
    const struct opened *opened = table_find(&catalog->by_inode, inode_key(&status));
    if (!opened) {
        const char *problem = NULL;
        opened = remember_file(
            catalog, &status,
            space_open(catalog->context, &(struct space_spec){SPACE_FILE, path, NULL}, &problem));
        if (!opened->module)
            report_warning("%s: %s", path, problem ?: "holds several modules; name it with -e");
    }
    return opened->module;
}

const struct module_ref *catalog_find_local(struct catalog *catalog, const char *path)
{
    const struct module *module = open_by_path(catalog, path, &(bool){false});
    return module ? &module->self : NULL;
}

struct module *catalog_chosen_module(const struct catalog *catalog)
{
    return catalog->space_is_chosen && catalog->space->is_one_file
               ? catalog->space->modules.items[0]
               : NULL;
}

struct module *catalog_namesake(const struct catalog *catalog, struct text path)
{
    struct module *module = catalog_chosen_module(catalog);
    struct text name = text_basename(text_of(module ? module->main.path : ""));
    return module && text_take(&name, text_basename(path)) && path.size &&
                   (name.size == 0 || text_equals(name, TEXT(".debug")))
               ? module
               : NULL;
}

static struct module *find_by_id(struct catalog *catalog, struct text id, bool may_search)
{
    if (may_search && !table_find(&catalog->by_build_id, text_hash(id)))
        open_by_id(catalog, id);
    struct module *module = table_find(&catalog->by_build_id, text_hash(id));
    return module && text_equals(module->main.build_id, id) ? module : NULL;
}

const struct module_ref *catalog_try_build_id(struct catalog *catalog, struct text id)
{
    const struct module *module = find_by_id(catalog, id, true);
    return module ? &module->self : NULL;
}

void catalog_report_mismatch(const struct module *module, struct text hex)
{
    const struct text own = module->main.build_id;
    report_warning("%s: refused, since its build ID is %s, not %.*s", module->main.path,
                   own.size ? build_id_to_hex(own).digits : "absent", TEXT_ARGUMENTS(hex));
}

static void report_absent(const struct named *named)
{
    if (named->hex.size)
        report_warning(
            "%s%sno file has the build ID %s; see --sysroot, --debuginfo-path and DEBUGINFOD_URLS",
            named->path.data, *named->path.data ? ": " : "", named->hex.data);
    else
        report_warning("%s: %s; see --sysroot and -e", named->path.data, strerror(ENOENT));
}

static struct module_ref resolve(struct catalog *catalog, const struct named *named)
{
    struct build_id parsed;
    build_id_from_hex(&parsed, named->hex);
    const struct text id = {arena_copy(arena_of(catalog), parsed.bytes, parsed.size), parsed.size};
    struct module_ref ref = {named->path.size ? named->path.data : NULL, id, NULL, MISS_NO_MODULE};

    struct module *module = id.size ? find_by_id(catalog, id, false) : NULL;
    struct module *at_path = NULL;
    bool is_absent = true;
    if (text_equals(named->path, CHOSEN)) {
        at_path = catalog_chosen_module(catalog);
        ref.name = NULL;
    } else if (named->path.size && !(module && module == catalog_chosen_module(catalog))) {
        AUTO_FREE char *path = search_in_sysroot(&catalog->context->search, named->path.data);
        at_path = open_by_path(catalog, path, &is_absent);
        if (is_absent)
            at_path = catalog_namesake(catalog, named->path);
    }
    if (at_path && (id.size == 0 || text_equals(at_path->main.build_id, id)))
        module = at_path;
    if (!module && id.size)
        module = find_by_id(catalog, id, true);

    if (module)
        return (struct module_ref){ref.name ?: module->main.path, module->main.build_id, module,
                                   MISS_NONE};
    if (at_path) {
        ref.miss = MISS_BUILD_ID_MISMATCH;
        catalog_report_mismatch(at_path, named->hex);
    } else if (is_absent) {
        report_absent(named);
    }
    return ref;
}

const struct module_ref *catalog_find(struct catalog *catalog, struct text path, struct text hex)
{
    uint64_t key = text_hash(path) + (hex.size ? 3 * text_hash(hex) : 0);
    for (const struct named *known; (known = table_find(&catalog->by_name, key)); key++)
        if (text_equals(known->path, path) && text_equals(known->hex, hex))
            return &known->ref;

    struct arena *arena = arena_of(catalog);
    struct named *named = ARENA_NEW(arena, struct named,
                                    .path = {arena_string(arena, path.data, path.size), path.size},
                                    .hex = {arena_string(arena, hex.data, hex.size), hex.size});
    named->ref = resolve(catalog, named);
    table_add(&catalog->by_name, key, named, arena);
    return &named->ref;
}

const struct module_ref *catalog_find_chosen(struct catalog *catalog, struct text hex)
{
    return catalog_find(catalog, CHOSEN, hex);
}

bool catalog_has_file(struct catalog *catalog, struct text path)
{
    /* Only files that exist are remembered: there is no end to those that do not. */
    const uint64_t key = text_hash(path);
    if (table_find(&catalog->present, key))
        return true;
    AUTO_FREE char *name = xasprintf("%.*s", TEXT_ARGUMENTS(path));
    AUTO_FREE char *real = search_in_sysroot(&catalog->context->search, name);
    struct stat status;
    return stat(real, &status) == 0 && S_ISREG(status.st_mode) &&
           table_add(&catalog->present, key, catalog, arena_of(catalog));
}
