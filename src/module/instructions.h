/* The little that is read of a binary's machine code: where calls end, and where a signal handler
 * returns to. It knows x86-64, i386, AArch64, Arm with Thumb, and RISC-V. */
#pragma once

#include "module/binary.h"
#include "module/call_end.h"

/* Whether the bytes before ADDRESS can be read as a call. They are read backwards, so about one
 * address in seventy passes by chance. */
enum call_end instructions_call_end(const struct binary *binary, uint64_t address);

/* Whether the file has its code, and that is for one of those machines. */
bool instructions_are_known(const struct binary *binary);

/* Adds the ends of the calls whose last bytes are in a RANGE of one segment. */
void instructions_list_calls(const struct binary *binary, struct range range, address_vector *calls,
                             struct arena *arena);

/* The first address from START on, in one segment, where the code makes the sigreturn system call;
 * or END. */
uint64_t instructions_find_sigreturn(const struct binary *binary, uint64_t start, uint64_t end);
