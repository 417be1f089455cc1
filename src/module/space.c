#include "module/space.h"

#include "elf/unpack.h"
#include "module/debug_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* Gives libdwfl the file that we have mapped already. */
static int offer_main_file(Dwfl_Module *handle, void **userdata, const char *name, Dwarf_Addr base,
                           char **path, Elf **elf)
{
    (void)handle, (void)name, (void)base, (void)path;
    const struct module *module = *userdata;
    *elf = module->main.elf;
    return -1;
}

/* Finds a module that a core dump knows only by its name and build ID. */
static int find_main_file(Dwfl_Module *handle, void **userdata, const char *name, Dwarf_Addr base,
                          char **path, Elf **elf)
{
    struct module *module = *userdata;
    const unsigned char *id = NULL;
    const int size = dwfl_module_build_id(handle, &id, &(GElf_Addr){0});
    struct found found = {.descriptor = -1};
    if (module && size > 0 &&
        search_loaded_file(&module->context->search, name,
                           (struct text){(const char *)id, (size_t)size}, &found)) {
        close(found.descriptor);
        module->main = found.image;
        return offer_main_file(handle, userdata, name, base, path, elf);
    }
    errno = 0;
    return -1;
}

static struct space *space_create(struct context *context, typeof(offer_main_file) *find_elf)
{
    struct space *space = ARENA_NEW(&context->worker->lasting, struct space, .context = context,
                                    .debuginfo_path = (char *)context->search.debuginfo_path,
                                    .lock = PTHREAD_MUTEX_INITIALIZER);
    space->callbacks = (Dwfl_Callbacks){find_elf, debug_file_offer, dwfl_offline_section_address,
                                        &space->debuginfo_path};
    if (!(space->dwfl = dwfl_begin(&space->callbacks)))
        report_fatal("out of memory");
    return space;
}

static int add_module(Dwfl_Module *handle, void **userdata, const char *name, Dwarf_Addr base,
                      void *context)
{
    (void)userdata, (void)name, (void)base;
    struct space *space = context;
    struct module *module = module_create(space->context, handle, &space->lock, space->offset);
    module->is_in_core = space->core != NULL;
    VECTOR_PUSH(&space->context->worker->lasting, &space->modules, module);
    return DWARF_CB_OK;
}

/* RESULT is zero, an errno, or -1 for an error of libdwfl's. */
static struct space *space_finish(struct space *space, int result, const char **problem)
{
    *problem = result > 0 ? strerror(result) : result < 0 ? dwfl_errmsg(-1) : NULL;
    if (!*problem) {
        dwfl_report_end(space->dwfl, NULL, NULL);
        dwfl_getmodules(space->dwfl, add_module, space, 0);
        *problem = space->modules.count ? NULL : "no modules found";
    }
    if (*problem)
        dwfl_end(space->dwfl);
    return *problem ? NULL : space;
}

static int note_base(Dwfl_Module *handle, void **userdata, const char *name, Dwarf_Addr base,
                     void *context)
{
    (void)handle, (void)userdata, (void)name;
    *(uint64_t *)context = base;
    return DWARF_CB_ABORT;
}

/* Relocatable files, archives, and files compressed as a whole. Takes DESCRIPTOR over. */
static struct space *open_offline(struct context *context, int descriptor, const char *path,
                                  const char **problem)
{
    struct space *space = space_create(context, find_main_file);
    const bool reported = dwfl_report_offline(space->dwfl, path, path, descriptor);
    if (!reported)
        close(descriptor);
    /* libdwfl leaves room at address 0, where users expect the first section. */
    dwfl_getmodules(space->dwfl, note_base, &space->offset, 0);
    if (!space_finish(space, reported ? 0 : -1, problem))
        return NULL;
    space->is_one_file = space->modules.count == 1;
    if (space->is_one_file && !module_open(space->modules.items[0])) {
        *problem = "cannot be relocated";
        return NULL;
    }
    return space;
}

struct space *space_adopt(struct context *context, struct found *found, const char **problem)
{
    struct image *image = &found->image;
    uint64_t start = 0, end = 0;
    image_extent(image, &start, &end);
    if (image->header.e_type == ET_CORE || (image_is_truncated(image) && start >= end)) {
        *problem =
            image->header.e_type == ET_CORE ? "is a core dump; use --core" : "truncated file";
        close(found->descriptor);
        image_close(image);
        return NULL;
    }
    if (image->header.e_type == ET_REL || start >= end) {
        const int unpacked = unpack_sections(image);
        if (unpacked >= 0)
            close(found->descriptor);
        struct space *space = open_offline(context, unpacked < 0 ? found->descriptor : unpacked,
                                           image->path, problem);
        image_close(image);
        return space;
    }

    close(found->descriptor);
    struct space *space = space_create(context, offer_main_file);
    if (!space_finish(space, dwfl_report_module(space->dwfl, image->path, start, end) ? 0 : -1,
                      problem))
        return NULL;
    struct module *module = space->modules.items[0];
    space->is_one_file = true;
    module->main = *image;
    if (!module_open(module)) {
        *problem = "not a valid ELF file";
        return NULL;
    }
    module->is_damaged = image_is_truncated(image);
    if (module->is_damaged)
        report_error(context->report, "%s: truncated file", image->path);
    return space;
}

static struct space *open_file(struct context *context, const char *path, const char **problem)
{
    struct found found = {.descriptor = image_open_file(path, problem)};
    if (found.descriptor < 0)
        return NULL;
    context->report->files_opened++;
    const int unpacked = unpack_file(found.descriptor);
    if (unpacked >= 0) {
        close(found.descriptor);
        found.descriptor = unpacked;
    }
    return image_map(&found.image, found.descriptor, path)
               ? open_offline(context, found.descriptor, path, problem)
               : space_adopt(context, &found, problem);
}

static struct space *open_core(struct context *context, const struct space_spec *spec,
                               const char **problem)
{
    const int descriptor = image_open_file(spec->argument, problem);
    if (descriptor < 0)
        return NULL;
    context->report->files_opened++;
    struct space *space = space_create(context, find_main_file);
    const int unpacked = unpack_file(descriptor);
    Elf *core = dwelf_elf_begin(unpacked < 0 ? descriptor : unpacked);
    GElf_Ehdr header;
    if (!gelf_getehdr(core, &header) || header.e_type != ET_CORE) {
        *problem = "not a core dump";
        return NULL;
    }
    space->core = core;
    return space_finish(
        space, dwfl_core_file_report(space->dwfl, core, spec->executable) < 0 ? -1 : 0, problem);
}

static struct space *open_process(struct context *context, const char *id, const char **problem)
{
    struct text digits = text_of(id);
    uint64_t pid = 0;
    if (!text_take_digits(&digits, 10, &pid) || digits.size || pid > INT_MAX)
        report_usage("'%s' is not a process ID", id);
    struct space *space = space_create(context, dwfl_linux_proc_find_elf);
    const int result = dwfl_linux_proc_report(space->dwfl, (pid_t)pid);
    /* This lets libdwfl read the vDSO and deleted files from the process's memory. */
    if (result == 0)
        dwfl_linux_proc_attach(space->dwfl, (pid_t)pid, false);
    return space_finish(space, result == ENOENT ? ESRCH : result, problem);
}

static struct space *open_maps(struct context *context, const char *path, const char **problem)
{
    struct space *space = space_create(context, dwfl_linux_proc_find_elf);
    FILE *maps = fopen(path, "re");
    const int result = maps ? dwfl_linux_proc_maps_report(space->dwfl, maps) : errno;
    if (maps)
        fclose(maps);
    return space_finish(space, result, problem);
}

static struct space *open_kernel(struct context *context, const char **problem)
{
    struct space *space = space_create(context, dwfl_linux_kernel_find_elf);
    space->callbacks.section_address = dwfl_linux_kernel_module_section_address;
    const int result = dwfl_linux_kernel_report_kernel(space->dwfl);
    if (result == 0 && dwfl_linux_kernel_report_modules(space->dwfl) != 0)
        report_hint(context->report, "cannot find the kernel's modules");
    return space_finish(space, result, problem);
}

struct space *space_open(struct context *context, const struct space_spec *spec,
                         const char **problem)
{
    switch (spec->kind) {
    case SPACE_FILE:
        return open_file(context, spec->executable, problem);
    case SPACE_CORE:
        return open_core(context, spec, problem);
    case SPACE_PROCESS:
        return open_process(context, spec->argument, problem);
    case SPACE_MAPS:
        return open_maps(context, spec->argument, problem);
    case SPACE_KERNEL:
        return open_kernel(context, problem);
    default: {
        struct space *space = space_create(context, find_main_file);
        return space_finish(
            space, dwfl_linux_kernel_report_offline(space->dwfl, spec->argument, NULL), problem);
    }
    }
}

const struct module_ref *space_find(struct space *space, uint64_t *address)
{
    if (space->is_one_file)
        return &space->modules.items[0]->self;
    void **userdata = NULL;
    if (!dwfl_module_info(dwfl_addrmodule(space->dwfl, *address + space->offset), &userdata, NULL,
                          NULL, NULL, NULL, NULL, NULL))
        return NULL;
    struct module *module = *userdata;
    if (module_open(module))
        *address += space->offset - module->bias;
    return &module->self;
}

uint64_t space_address(const struct space *space, const struct module *module, uint64_t address)
{
    return space->is_one_file ? address : address + module->bias - space->offset;
}

uint32_t space_address_width(struct space *space)
{
    Elf *elf = space->core;
    for (size_t i = 0; !elf && i < space->modules.count; i++)
        if (module_open(space->modules.items[i]))
            elf = space->modules.items[i]->main.elf;
    return gelf_getclass(elf) == ELFCLASS32 ? 8 : 16;
}
