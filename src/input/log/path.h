/* Finding where a path starts, behind whatever prefix a log has put before it. */
#pragma once

#include "space/place.h"

/* The path at the end of HEAD. It may hold blanks, so only the disk can tell where it starts. */
struct text log_path_in(struct text head, struct placer *placer);
