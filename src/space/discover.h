/* Having libdwfl find the modules of a core dump, a process or a kernel.
 * Each function returns null on failure, with the reason in *PROBLEM. */
#pragma once

#include "module/module_set.h"

/* EXECUTABLE may be null. Sets *CLASS to that of the dump, ELFCLASS32 say. */
struct module_set *discover_core(struct finder *finder, const char *path, const char *executable,
                                 uint8_t *class, const char **problem);

/* If the caller STOPS_THREADS to read them, libdwfl never does. */
struct module_set *discover_process(struct finder *finder, const char *id, bool stops_threads,
                                    const char **problem);

/* From a copy of /proc/PID/maps. */
struct module_set *discover_maps(struct finder *finder, const char *path, const char **problem);

struct module_set *discover_running_kernel(struct finder *finder, const char **problem);

/* RELEASE may be null, for the running one's. */
struct module_set *discover_installed_kernel(struct finder *finder, const char *release,
                                             const char **problem);
