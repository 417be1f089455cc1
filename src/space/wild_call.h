/* Unwinding past a call through a bad pointer, on x86-64.
 *
 * No call frame information covers where it has gone, and libdwfl would pass over the caller, or
 * stop. But nothing has run there, so the return address is still on top of the stack. libdwfl
 * takes registers only at the start of a thread, so this starts one, in a Dwfl of its own. */
#pragma once

#include "module/module_set.h"

/* The word on top of the stack of STATE, a frame of a thread of SET; or zero. */
uint64_t wild_call_return_address(const struct module_set *set, Dwfl_Frame *state);

/* Like dwfl_thread_getframes, from the caller of STATE on. Its pc is given as exact, and in the
 * call. */
int wild_call_unwind(struct module_set *set, Dwfl_Frame *state,
                     int (*callback)(Dwfl_Frame *state, void *context), void *context);
