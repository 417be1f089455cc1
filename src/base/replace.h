/* Writing a whole file so that readers, and other writers, see the old one or the new one. */
#pragma once

#include "base/text.h"

/* Follows a link at PATH, and makes the folders above it. Returns zero, or an errno. */
int replace_file(const char *path, struct text contents);
