/* Writing a whole file so that readers, and other writers, see the old one or the new one. */
#pragma once

#include "base/text.h"

/* Makes the folders above PATH too. Returns zero, or an errno. */
int replace_file(const char *path, struct text contents);
