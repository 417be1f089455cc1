/* Paths in a copy of another machine's file system. Any thread may ask. */
#pragma once

#include "find/finder.h"

/* PATH on this machine, for the caller to free. Under a sysroot, neither a symbolic link nor ".."
 * leads out of it; and if there is no such file, the result is empty. */
char *sysroot_resolve(const struct finder *finder, const char *path);
