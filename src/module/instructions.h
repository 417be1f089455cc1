/* The little that is read of a binary's machine code: where calls end, and where a signal handler
 * returns to. It knows x86-64, i386, AArch64, Arm with Thumb, and RISC-V. */
#pragma once

#include "module/binary.h"
#include "module/call_end.h"

/* Whether the bytes before ADDRESS can be read as a call. They are read backwards, so about one
 * address in seventy passes by chance. */
enum call_end instructions_call_end(const struct binary *binary, uint64_t address);

/* Whether the code at ADDRESS makes the sigreturn system call. */
bool instructions_are_sigreturn(const struct binary *binary, uint64_t address);
