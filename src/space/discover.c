#include "space/discover.h"

#include "base/console.h"
#include "elf/unpack.h"
#include "find/installed.h"
#include "find/kernel_tree.h"
#include "find/sysroot.h"
#include "space/tracee.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/utsname.h>

/* libdwfl opens every file of a core at once, and holds their descriptors. */
static void allow_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

struct module_set *discover_core(struct finder *finder, const char *path, const char *executable,
                                 uint8_t *class, const char **problem)
{
    struct origin origin = {path, {}};
    const int descriptor = file_open(path, &origin.stamp, problem);
    if (descriptor < 0)
        return nullptr;
    finder->files_opened++;
    const int unpacked = unpack_file(descriptor, problem);
    if (*problem)
        return nullptr;
    struct module_set *set = module_set_begin(finder, nullptr, &origin);
    Elf *elf = dwelf_elf_begin(unpacked < 0 ? descriptor : unpacked);
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || header.e_type != ET_CORE) {
        *problem = "not a core dump";
        return nullptr;
    }
    *class = header.e_ident[EI_CLASS];
    set->core = elf;
    allow_all_descriptors();
    return module_set_finish(set, dwfl_core_file_report(set->handle, elf, executable) < 0 ? -1 : 0,
                             problem);
}

struct module_set *discover_process(struct finder *finder, const char *id, bool stops_threads,
                                    const char **problem)
{
    struct text digits = text_of(id);
    uint64_t pid = 0;
    if (!text_take_digits(&digits, 10, &pid) || digits.size || pid > INT_MAX)
        fatal_usage("'%s' is not a process ID", id);
    pid = (uint64_t)tracee_find_living((pid_t)pid);
    struct module_set *set = module_set_begin(finder, dwfl_linux_proc_find_elf, nullptr);
    const int result = dwfl_linux_proc_report(set->handle, (pid_t)pid);
    /* This lets libdwfl read the vDSO and deleted files from the process's memory. */
    if ((set = module_set_finish(set, result == ENOENT ? ESRCH : result, problem)))
        dwfl_linux_proc_attach(set->handle, set->process = (pid_t)pid, stops_threads);
    return set;
}

struct module_set *discover_maps(struct finder *finder, const char *path, const char **problem)
{
    struct module_set *set = module_set_begin(finder, dwfl_linux_proc_find_elf, nullptr);
    FILE *maps = fopen(path, "re");
    const int result = maps ? dwfl_linux_proc_maps_report(set->handle, maps) : errno;
    if (maps)
        fclose(maps);
    return module_set_finish(set, result, problem);
}

struct module_set *discover_running_kernel(struct finder *finder, const char **problem)
{
    struct module_set *set = module_set_begin(finder, dwfl_linux_kernel_find_elf, nullptr);
    set->callbacks.section_address = dwfl_linux_kernel_module_section_address;
    const int result = dwfl_linux_kernel_report_kernel(set->handle);
    if (result == 0 && dwfl_linux_kernel_report_modules(set->handle) != 0)
        message_hint(finder->messages, "cannot find the kernel's modules");
    return module_set_finish(set, result, problem);
}

static int is_not_vmlinux(const char *module, const char *)
{
    return strcmp(module, "kernel") != 0;
}

/* libdwfl knows of no sysroot, but takes a folder in place of a release. */
static int report_kernel_in_sysroot(struct module_set *set, const char *release)
{
    struct utsname system;
    if (!release)
        release = uname(&system) == 0 ? system.release : "";
    struct path_list vmlinux = {};
    installed_list_kernel(set->finder, text_of(release), &vmlinux);
    const int result = !vmlinux.size                                                        ? ENOENT
                       : dwfl_report_elf(set->handle, "kernel", vmlinux.paths, -1, 0, true) ? 0
                                                                                            : -1;
    path_list_clear(&vmlinux);

    for (size_t i = 0; result == 0 && i < KERNEL_ROOT_COUNT; i++) {
        AUTO_FREE char *folder = kernel_root(set->finder, i, text_of(release));
        if (*folder)
            return dwfl_linux_kernel_report_offline(set->handle, folder, is_not_vmlinux);
    }
    return result;
}

struct module_set *discover_installed_kernel(struct finder *finder, const char *release,
                                             const char **problem)
{
    struct module_set *set = module_set_begin(finder, nullptr, nullptr);
    const bool is_folder = release && release[0] == '/';
    return module_set_finish(set,
                             finder->sysroot && !is_folder
                                 ? report_kernel_in_sysroot(set, release)
                                 : dwfl_linux_kernel_report_offline(set->handle, release, nullptr),
                             problem);
}
