/* From a match in a log to the frame that it gives. */
#pragma once

#include "input/log/notes.h"

/* MATCH is of a row for a frame. If it has a head, that is cut down to the module's path. */
struct raw_frame log_frame_of(struct crash_match *match, struct log_notes *notes,
                              struct placer *placer);
