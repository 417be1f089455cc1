/* What a line of a log was before it was coloured, put in a JSON string or joined up by syslog. */
#pragma once

#include "base/arena.h"

/* LINE itself if there is nothing to undo; else a copy in ARENA, with a line feed between the lines
 * that it had. */
struct text log_unwrap(struct text line, struct arena *arena);
