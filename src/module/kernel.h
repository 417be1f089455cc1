/* Finding a kernel and its modules for text that gives only their names.
 * Only for the main thread. */
#pragma once

#include "module/catalog.h"

/* Zeroed, but for the first two, it knows nothing. */
struct kernel {
    struct catalog *catalog;
    bool trusts_chosen_file; /* The file of -e is the kernel, whatever it looks like. */
    const char *release;     /* As the text has given it; else NULL. */
    struct text build_id_hex;

    bool has_image, has_paths;
    const struct module_ref *image;
    struct table paths, modules; /* Each by the hash of a module's name. */
};

/* Says that the kernel is this machine's, unless the options name another. */
void kernel_assume_running(struct kernel *kernel);

/* Says which kernel the text is about from here on. Either may be empty. */
void kernel_identify(struct kernel *kernel, struct text release, struct text build_id_hex);

/* vmlinux; it has no module if that cannot be found. */
const struct module_ref *kernel_image(struct kernel *kernel);

/* The module called NAME, which must have the build ID in HEX unless that is empty. */
const struct module_ref *kernel_module(struct kernel *kernel, struct text name, struct text hex);
