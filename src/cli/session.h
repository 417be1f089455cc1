/* cli/: one run of the program.
 *
 *     options    what the command line asks for; own_, gnu_ and llvm_options parse each dialect
 *     session    joins a reader to a report: read, place, resolve and print, a batch at a time
 *     tally      counts the answers */
#pragma once

#include "cli/options.h"

/* Opens what the options name, or exits. A session is never freed: the kernel is quicker. */
struct session *session_create(const struct options *options);

/* Answers the file at PATH, or standard input for "-". IS_LAST says that no input follows. */
void session_read(struct session *session, const char *path, bool is_last);

/* Answers all the input that the options name, and exits. */
[[noreturn]] void session_run(struct session *session);
