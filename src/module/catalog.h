/* The modules that the input names, by path or build ID. Each file is opened once,
 * and each failure is reported once and remembered. Only for the main thread. */
#pragma once

#include "module/space.h"

struct catalog {
    struct context *context;
    enum artifact preferred; /* The binary, if file offsets are to be converted. */

    /* What the options name. Without any, that is a.out, once it is needed. */
    struct space *space;
    bool space_is_chosen, space_is_tried;

    struct table by_name, by_inode, by_build_id, present;
};

/* Opens the space that the options name, or exits with a message. */
void catalog_choose_space(struct catalog *catalog, const struct space_spec *spec);
void catalog_choose_build_id(struct catalog *catalog, struct text hex);

/* The space of addresses that name no module; NULL if that is a.out, and it is absent. */
struct space *catalog_default_space(struct catalog *catalog);

/* The module with this PATH and build ID, in HEX. Either may be empty. Never NULL. */
const struct module_ref *catalog_find(struct catalog *catalog, struct text path, struct text hex);

/* The same, with the file of -e in place of a path. */
const struct module_ref *catalog_find_chosen(struct catalog *catalog, struct text hex);

/* The module with a build ID, in bytes; or NULL, without a message. */
const struct module_ref *catalog_try_build_id(struct catalog *catalog, struct text id);

/* The module at a PATH on this machine, which the sysroot does not apply to; or NULL. */
const struct module_ref *catalog_find_local(struct catalog *catalog, const char *path);

/* The module of -e or --build-id, if that is a single file; else NULL. */
struct module *catalog_chosen_module(const struct catalog *catalog);

/* The same, if its file has the base name of PATH, or is that name's debug file. */
struct module *catalog_namesake(const struct catalog *catalog, struct text path);

/* Says that MODULE is refused for not having the build ID in HEX. */
void catalog_report_mismatch(const struct module *module, struct text hex);

/* Whether PATH names a regular file. */
bool catalog_has_file(struct catalog *catalog, struct text path);
