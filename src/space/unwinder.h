/* Has libdwfl unwind from registers that we choose, through memory that we read. It takes registers
 * only at the start of a thread, so this keeps a Dwfl of its own to start threads in. That serves
 *
 *  - for a core dump, which libdwfl would read a word at a time through libelf, and that, before
 *    0.190, in quadratic time;
 *  - to start over, once a debug file has been found;
 *  - after a call through a bad pointer, where libdwfl would pass over the caller. */
#pragma once

#include "module/module_set.h"

struct unwinder *unwinder_create(struct module_set *set, uint32_t word_size);
void unwinder_destroy(struct unwinder *unwinder);

/* Makes libdwfl ask again for the debug files that it was not given. */
void unwinder_forget(struct unwinder *unwinder);

typedef int frame_callback(Dwfl_Frame *state, void *context);

/* Like dwfl_thread_getframes, from STATE on, which is a frame at PC. */
int unwinder_take_over(struct unwinder *unwinder, Dwfl_Frame *state, uint64_t pc,
                       frame_callback *callback, void *context);

/* These two are for x86-64, and a STATE in which nothing has run since a call. */

/* Zero if it cannot be read. */
uint64_t unwinder_return_address(const struct unwinder *unwinder, Dwfl_Frame *state);

/* Goes on from the caller, whose pc is given as exact, and in the call. */
int unwinder_return(struct unwinder *unwinder, Dwfl_Frame *state, frame_callback *callback,
                    void *context);
