/* Finding the modules of a trace that gives only run-time addresses.
 *
 * Something may say where a frame lies: a core or a process, a memory map in the log, the user's
 * load address, or a base beside the frame. Its line may name a module. Failing those, it may be in
 * any program that the options name. The frames with one such lead are held against the code
 * together, in load_address.h, and the less that is known of them, the better they must fit. */
#pragma once

#include "space/placer.h"

/* Turns each of the COUNT FRAMES whose module it finds into an address in that, which is then
 * `pinned`. */
void run_time_locate(struct placer *placer, struct raw_frame *frames, size_t count,
                     struct trace_state state);
