#include "module/kernel.h"

#include "module/build_id.h"

#include <fts.h>
#include <sys/utsname.h>

enum { MAX_NAME_SIZE = 256 };

static const struct module_ref nothing = {.miss = MISS_NO_MODULE};

static struct arena *arena_of(const struct kernel *kernel)
{
    return &kernel->catalog->context->worker->lasting;
}

void kernel_identify(struct kernel *kernel, struct text release, struct text build_id_hex)
{
    const bool new_release = release.size && !text_equals(release, text_of(kernel->release ?: ""));
    const bool new_id = build_id_hex.size && !text_equals(build_id_hex, kernel->build_id_hex);
    if (new_release)
        *kernel = (struct kernel){kernel->catalog, kernel->trusts_chosen_file,
                                  arena_string(arena_of(kernel), release.data, release.size),
                                  .image = NULL};
    if (new_id) {
        kernel->build_id_hex =
            text_of(arena_string(arena_of(kernel), build_id_hex.data, build_id_hex.size));
        kernel->has_image = false;
    }
}

void kernel_assume_running(struct kernel *kernel)
{
    struct utsname system;
    if (!kernel->catalog->context->search.sysroot && uname(&system) == 0)
        kernel_identify(kernel, text_of(system.release), TEXT(""));
}

/* The kernel spells a module's name with underscores, and its file may not. */
static uint64_t name_key(struct text name)
{
    char spelt[MAX_NAME_SIZE];
    size_t size = 0;
    for (; size < name.size && size < sizeof spelt && name.data[size] != '.'; size++)
        spelt[size] = (char)(name.data[size] == '-' ? '_' : name.data[size]);
    return text_hash((struct text){spelt, size});
}

/* A module of -k or -K, or the file of -e, that is called NAME. */
static struct module *find_chosen(const struct kernel *kernel, struct text name)
{
    const struct space *space = kernel->catalog->space_is_chosen ? kernel->catalog->space : NULL;
    for (size_t i = 0; space && i < space->modules.count; i++) {
        struct module *module = space->modules.items[i];
        const char *own =
            dwfl_module_info(module->handle, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
        if (name_key(text_basename(text_of(own))) == name_key(name) && module_open(module))
            return module;
    }
    return NULL;
}

/* FOUND, unless its build ID differs from that in HEX; else whatever has that one. */
static const struct module_ref *checked(struct kernel *kernel, const struct module_ref *found,
                                        struct text hex)
{
    struct build_id id;
    if (!build_id_from_hex(&id, hex) ||
        (found && text_equals(found->build_id, build_id_bytes(&id))))
        return found;
    const struct module_ref *by_id = catalog_try_build_id(kernel->catalog, build_id_bytes(&id));
    if (by_id || !found)
        return by_id;
    catalog_report_mismatch(found->module, hex);
    return ARENA_NEW(arena_of(kernel), struct module_ref, .name = found->name,
                     .miss = MISS_BUILD_ID_MISMATCH);
}

static const struct module_ref *find_installed_image(struct kernel *kernel)
{
    static const char *const places[][2] = {
        {"/usr/lib/debug/boot/vmlinux-", ""},
        {"/usr/lib/debug/lib/modules/", "/vmlinux"},
        {"/boot/vmlinux-", ""},
        {"/lib/modules/", "/build/vmlinux"},
        {"/lib/modules/", "/vmlinux"},
    };
    for (size_t i = 0; kernel->release && i < COUNT_OF(places); i++) {
        AUTO_FREE char *path = xasprintf("%s%s%s", places[i][0], kernel->release, places[i][1]);
        if (catalog_has_file(kernel->catalog, text_of(path)))
            return catalog_find(kernel->catalog, text_of(path), TEXT(""));
    }
    return catalog_has_file(kernel->catalog, TEXT("vmlinux"))
               ? catalog_find(kernel->catalog, TEXT("vmlinux"), TEXT(""))
               : NULL;
}

const struct module_ref *kernel_image(struct kernel *kernel)
{
    if (kernel->has_image)
        return kernel->image;
    /* A kernel is linked in the upper half of the address space. */
    const struct module *chosen = catalog_chosen_module(kernel->catalog);
    if (!chosen ||
        !(kernel->trusts_chosen_file || chosen->low >> (4 * module_address_width(chosen) - 1)))
        chosen = find_chosen(kernel, TEXT("kernel")) ?: find_chosen(kernel, TEXT("vmlinux"));
    const struct module_ref *found = chosen ? &chosen->self : find_installed_image(kernel);
    kernel->has_image = true;
    kernel->image = checked(kernel, found, kernel->build_id_hex) ?: &nothing;
    if (kernel->image == &nothing)
        report_hint(kernel->catalog->context->report, "cannot find vmlinux; name it with -e");
    return kernel->image;
}

/* Notes each module file below ROOT, which it frees, unless one of that name is known. */
static void index_tree(struct kernel *kernel, char *root)
{
    FTS *walk =
        *root ? fts_open((char *const[]){root, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL)
              : NULL;
    for (const FTSENT *entry = walk ? fts_read(walk) : NULL; entry; entry = fts_read(walk)) {
        const char *suffix = strchr(entry->fts_name, '.');
        const uint64_t key = name_key(text_of(entry->fts_name));
        if (suffix && strncmp(suffix, ".ko", 3) == 0 && (!suffix[3] || suffix[3] == '.') &&
            !table_find(&kernel->paths, key))
            table_add(&kernel->paths, key,
                      arena_string(arena_of(kernel), entry->fts_path, entry->fts_pathlen),
                      arena_of(kernel));
    }
    if (walk)
        fts_close(walk);
    free(root);
}

static void index_trees(struct kernel *kernel)
{
    const struct search *search = &kernel->catalog->context->search;
    const struct module *chosen = catalog_chosen_module(kernel->catalog);
    struct text release = text_basename(text_of(chosen ? chosen->main.path : ""));
    if (!text_take(&release, TEXT("vmlinux-")))
        release = text_of(kernel->release ?: "");

    /* A build tree has the modules below vmlinux, and a debug package has them beside it. */
    if (chosen) {
        AUTO_FREE char *home = path_directory(chosen->main.path);
        index_tree(kernel, xstrdup(home));
        index_tree(kernel,
                   xasprintf("%s/../lib/modules/%s", home, release.size ? release.data : "none"));
    }
    static const char *const roots[] = {"/usr/lib/debug/lib/modules", "/lib/modules"};
    for (size_t i = 0; release.size && i < COUNT_OF(roots); i++) {
        AUTO_FREE char *root = xasprintf("%s/%s", roots[i], release.data);
        index_tree(kernel, search_in_sysroot(search, root));
    }
    if (search->sysroot && kernel->paths.count == 0)
        index_tree(kernel, xstrdup(search->sysroot));
}

const struct module_ref *kernel_module(struct kernel *kernel, struct text name, struct text hex)
{
    const uint64_t key = name_key(name) + text_hash(hex);
    const struct module_ref *ref = table_find(&kernel->modules, key);
    if (ref)
        return ref;

    const struct module *chosen = find_chosen(kernel, name);
    if (!chosen && !kernel->has_paths) {
        kernel->has_paths = true;
        index_trees(kernel);
    }
    const char *path = chosen ? NULL : table_find(&kernel->paths, name_key(name));
    ref = checked(kernel,
                  chosen ? &chosen->self
                  : path ? catalog_find_local(kernel->catalog, path)
                         : NULL,
                  hex);
    if (!ref)
        report_hint(kernel->catalog->context->report,
                    "cannot find the kernel module %.*s; see -e and --sysroot",
                    TEXT_ARGUMENTS(name));
    return table_add(&kernel->modules, key, (void *)(ref ?: &nothing), arena_of(kernel));
}
