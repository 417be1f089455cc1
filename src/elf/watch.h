/* Noticing that a file has been written to, which shows through its mapping. Removing it, or
 * putting another in its place, does no harm.
 *
 * A check vouches only for what was read before it. So the one that counts comes last, between
 * formatting an answer and writing it. Any thread may check. */
#pragma once

#include "base/file.h"

/* Where some bytes came from. */
struct origin {
    const char *path;
    struct file_stamp stamp; /* From before any of them were read. */
};

/* Watches the CONTENTS of a file. Its BUILD_ID, which may be empty, lies in them. */
struct watch *watch_create(const struct origin *origin, struct text contents, struct text build_id);
void watch_destroy(struct watch *watch);

struct file_stamp watch_stamp(const struct watch *watch);

/* Holds the file open, which makes checks cheaper, and follows it if it is renamed. */
void watch_hold(struct watch *watch);

/* The same, with a DESCRIPTOR that many watches have in common, and that outlasts them; or -1. */
void watch_share(struct watch *watch, int descriptor);

/* Catches most changes, without a system call. */
bool watch_looks_intact(const struct watch *watch);

/* A file with a new time is still intact if it has its size and its build ID: it has been
 * touched, or the same build has been copied over it. */
bool watch_is_intact(const struct watch *watch);
