/* One run of the program: read, resolve and print, a batch at a time. */
#pragma once

#include "cli/options.h"

/* Opens what the options name, or exits. Nothing is ever freed: the kernel is quicker. */
struct session *session_create(const struct options *options);

/* Answers the file at PATH, or standard input for "-". IS_LAST says that no input follows. */
void session_read(struct session *session, const char *path, bool is_last);

/* Answers all the input that the options name, and exits. */
_Noreturn void session_run(struct session *session);
