/* Finding a kernel module by its name, which takes a walk of thousands of files.
 * The last few walks are kept. */
#pragma once

#include "find/finder.h"

enum { MAX_MODULE_NAME_SIZE = 256, KERNEL_ROOT_COUNT = 2 };

/* One of the folders where the modules of RELEASE are installed, for the caller to free. */
char *kernel_root(const struct finder *finder, size_t number, struct text release);

/* The kernel spells a module's name with underscores, and its file may not. Returns NAME as the
 * kernel has it, without any suffix, in ROOM. */
struct text kernel_module_name(struct text name, char room[MAX_MODULE_NAME_SIZE]);

struct kernel_trees {
    struct cache by_root;
};

void kernel_trees_init(struct kernel_trees *trees);

/* The path of the module called NAME, for the caller to free; or null. It is sought near the
 * file VMLINUX, unless that is null, and where the modules of RELEASE are installed. */
char *kernel_trees_find(struct kernel_trees *trees, const struct finder *finder,
                        const char *vmlinux, struct text release, struct text name);
