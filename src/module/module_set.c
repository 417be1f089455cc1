#include "module/module_set.h"

#include "base/console.h"
#include "find/search.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

struct text set_member_build_id(const struct set_member *member)
{
    const unsigned char *id = nullptr;
    const int size = dwfl_module_build_id(member->handle, &id, &(GElf_Addr){});
    return (struct text){(const char *)id, (size_t)MAX(size, 0)};
}

/* As a core dump has it; empty if it does not. */
static struct text first_page_of(const struct set_member *member)
{
    Elf *core = member->set->core;
    size_t size = 0;
    const char *bytes = elf_rawfile(core, &size);
    GElf_Phdr segment;
    for (int i = 0; bytes && gelf_getphdr(core, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_vaddr == member->low &&
            segment.p_filesz >= SMALLEST_PAGE && segment.p_offset < size &&
            size - segment.p_offset >= SMALLEST_PAGE)
            return (struct text){bytes + segment.p_offset, SMALLEST_PAGE};
    return TEXT("");
}

static Elf *search_for(struct set_member *member, char **path)
{
    struct found found = {};
    const struct text id = set_member_build_id(member);
    const struct text page = id.size ? TEXT("") : first_page_of(member);
    if (id.size + page.size == 0 ||
        !search_loaded_file(member->set->finder, member->name, id, page, &found))
        return nullptr;
    close(found.descriptor);
    member->found = found.image;
    *path = xstrdup(found.image.path);
    return elf_begin(-1, ELF_C_READ, found.image.elf);
}

/* Maps the file and closes DESCRIPTOR, which libdwfl would hold for good. */
static Elf *take_file(struct set_member *member, int descriptor, Elf *elf)
{
    struct file_stamp stamp;
    file_stamp_of(descriptor, &stamp);
    if (!member->stamp.inode)
        member->stamp = stamp;
    if (stamps_share_inode(&stamp, &member->stamp)) {
        elf = elf ?: dwelf_elf_begin(descriptor);
        elf_cntl(elf, ELF_C_FDREAD);
    } else {
        message_warning(member->set->finder->messages, "%s: replaced since the run began",
                        member->name);
        elf_end(elf);
        elf = nullptr;
    }
    close(descriptor);
    return elf;
}

static int find_main_file(Dwfl_Module *handle, void **userdata, const char *name, Dwarf_Addr base,
                          char **path, Elf **elf)
{
    struct set_member *member = *userdata;
    if (member && member->set->find_file) {
        const int descriptor = member->set->find_file(handle, userdata, name, base, path, elf);
        if (descriptor < 0)
            return -1;
        if (!(*elf = take_file(member, descriptor, *elf))) {
            free(*path); /* Or libdwfl would open it by itself. */
            *path = nullptr;
        }
    } else if (member) {
        *elf = search_for(member, path);
    }
    errno = 0;
    return -1;
}

int module_set_find_no_debug_file(Dwfl_Module *, void **, const char *, Dwarf_Addr, const char *,
                                  const char *, GElf_Word, char **)
{
    errno = 0;
    return -1;
}

struct module_set *module_set_begin(struct finder *finder, set_file_finder *find_file,
                                    const struct origin *container)
{
    struct module_set *set =
        MEMORY_NEW(struct module_set, finder,
                   {find_main_file, module_set_find_no_debug_file, dwfl_offline_section_address,
                    (char **)&finder->debuginfo_path},
                   .lock = PTHREAD_MUTEX_INITIALIZER, .find_file = find_file,
                   .container = {xstrdup(container ? container->path : ""),
                                 container ? container->stamp : (struct file_stamp){}},
                   .container_descriptor = -1);
    if (!(set->handle = dwfl_begin(&set->callbacks)))
        fatal("out of memory");
    return set;
}

void module_set_close(struct module_set *set)
{
    dwfl_end(set->handle);
    if (set->container_descriptor >= 0)
        close(set->container_descriptor);
    free((char *)set->container.path);
    free(set->members);
    free(set);
}

/* Null until libdwfl has found the file. */
static const char *path_of(const struct set_member *member)
{
    const char *path = nullptr;
    dwfl_module_info(member->handle, nullptr, nullptr, nullptr, nullptr, nullptr, &path, nullptr);
    return path;
}

/* It is called for each module twice: to count them, and then with room for them. */
static int add_member(Dwfl_Module *handle, void **userdata, const char *name, Dwarf_Addr base,
                      void *context)
{
    struct module_set *set = context;
    if (set->members) {
        struct set_member *member = *userdata = &set->members[set->count];
        *member = (struct set_member){set, handle, name, .low = base};
        dwfl_module_info(handle, nullptr, nullptr, &member->high, nullptr, nullptr, nullptr,
                         nullptr);
        /* By the time that it is needed, the file may be another build. */
        if (!set->is_offline)
            file_stamp_at(path_of(member) ?: name[0] == '/' ? name : "", &member->stamp);
    }
    set->count++;
    return DWARF_CB_OK;
}

struct module_set *module_set_finish(struct module_set *set, int result, const char **problem)
{
    *problem = result > 0 ? strerror(result) : result < 0 ? dwfl_errmsg(-1) : nullptr;
    if (!*problem) {
        dwfl_report_end(set->handle, nullptr, nullptr);
        dwfl_getmodules(set->handle, add_member, set, 0);
        *problem = set->count ? nullptr : "no modules found";
    }
    if (*problem) {
        module_set_close(set);
        return nullptr;
    }
    set->members = memory_allocate(set->count * sizeof *set->members);
    set->count = 0;
    dwfl_getmodules(set->handle, add_member, set, 0);
    return set;
}

struct module_set *module_set_of_file(struct finder *finder, int descriptor,
                                      const struct origin *origin, const char **problem)
{
    struct module_set *set = module_set_begin(finder, nullptr, origin);
    set->is_offline = true;
    const bool is_reported =
        dwfl_report_offline(set->handle, origin->path, origin->path, descriptor);
    if (!is_reported)
        close(descriptor);
    /* libdwfl leaves room at address 0, where users expect the first section. */
    if ((set = module_set_finish(set, is_reported ? 0 : -1, problem)))
        set->offset = set->members[0].low;
    if (set && set->count > 1)
        set->container_descriptor = open(origin->path, O_PATH | O_CLOEXEC);
    return set;
}

struct set_member *module_set_find(const struct module_set *set, uint64_t address)
{
    void **userdata = nullptr;
    return dwfl_module_info(dwfl_addrmodule(set->handle, address + set->offset), &userdata, nullptr,
                            nullptr, nullptr, nullptr, nullptr, nullptr)
               ? *userdata
               : nullptr;
}

static void take_image(struct set_member *member, Elf *elf, const char *path, struct image *image)
{
    const struct origin own = {path ?: member->name, member->stamp};
    *image = member->found;
    member->found = (struct image){};
    if (!image->elf)
        image_borrow(image, elf, own.path,
                     path && !member->set->is_offline ? &own : &member->set->container);
    watch_share(image->watch, member->set->container_descriptor);
}

/* libdwfl never looks for a file twice. A linked one can do without it, though. */
static bool load_late(struct set_member *member, struct image *image)
{
    AUTO_FREE char *path = nullptr;
    Elf *elf = nullptr;
    find_main_file(member->handle, &(void *){member}, member->name, member->low, &path, &elf);
    if (elf)
        take_image(member, elf, path, image);
    elf_end(elf);

    uint64_t start = 0, end = 0;
    image_extent(image, &start, &end);
    member->bias = member->low - start;
    if (start >= end)
        image_close(image);
    return image->elf;
}

bool set_member_load(struct set_member *member, struct image *image)
{
    *image = (struct image){};
    if (member->has_failed)
        return load_late(member, image);
    errno = 0;
    Elf *elf = dwfl_module_getelf(member->handle, &member->bias);
    if (!elf && errno == ENOMEM)
        fatal("out of memory");
    if (!elf) {
        member->has_failed = true;
        image_close(&member->found);
        return false;
    }
    /* What a core dump has of a file has no sections, and without a build ID it leads to no debug
     * file. */
    struct set_member on_disk = *member;
    if (set_member_is_dumped(member) && set_member_build_id(member).size == 0 &&
        load_late(&on_disk, image))
        return true;
    take_image(member, elf, path_of(member), image);
    if (image->header.e_type == ET_REL) {
        dwfl_module_relocations(member->handle); /* This gives every section its address. */
        member->bias = member->set->offset;
    }
    return true;
}

bool set_member_is_dumped(const struct set_member *member)
{
    return !member->set->find_file && !member->has_failed && !path_of(member);
}
