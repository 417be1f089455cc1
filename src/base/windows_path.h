/* Paths in an ELF file that was built on Windows, where either kind of slash parts directories. */
#pragma once

#include "base/text.h"

static inline bool is_either_slash(char character)
{
    return character == '/' || character == '\\';
}

/* Whether PATH, which may be null, starts with a drive or a server: C:\, C:/ or \\host. */
static inline bool path_is_of_windows(const char *path)
{
    return path && (((path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z' && path[1] == ':' &&
                     is_either_slash(path[2])) ||
                    (path[0] == '\\' && path[1] == '\\'));
}

/* What follows the last slash of either kind. */
static inline const char *windows_basename(const char *path)
{
    const char *base = text_basename(text_of(path)).data;
    const char *backslash = strrchr(base, '\\');
    return backslash ? backslash + 1 : base;
}
