/* Files in the places where distributions install them, under any sysroot. */
#pragma once

#include "find/finder.h"
#include "find/path_list.h"

/* Adds each library or program called NAME, once. Returns how many there are. */
size_t installed_list_files(const struct finder *finder, struct text name, struct path_list *files);

/* Adds the first vmlinux for a RELEASE, which may be empty; failing that, the one in the
 * working directory. */
void installed_list_kernel(const struct finder *finder, struct text release,
                           struct path_list *files);
