/* Putting the path of a source file together. */
#pragma once

#include "frame/frame.h"
#include "output/style.h"

/* Adds the path of FILE. A relative one starts at BASE, which may be null. */
void path_add(struct buffer *out, const struct source_file *file, const char *base,
              const struct style *style);
