/* Regular files: opening one safely, and telling one from another. */
#pragma once

#include "base/text.h"

/* What a file is at one moment, whatever it is called. Its bytes can serve as a key. */
struct file_stamp {
    uint64_t device, inode, size;
    uint64_t modified, changed; /* In nanoseconds. */
};

enum file_kind { FILE_ABSENT, FILE_REGULAR, FILE_DIRECTORY, FILE_SPECIAL };

/* Each zeroes the stamp of a file that is absent. */
enum file_kind file_stamp_at(const char *path, struct file_stamp *stamp);
enum file_kind file_stamp_of(int descriptor, struct file_stamp *stamp);

static inline bool file_is_regular(const char *path)
{
    return file_stamp_at(path, &(struct file_stamp){}) == FILE_REGULAR;
}

static inline bool stamps_share_inode(const struct file_stamp *a, const struct file_stamp *b)
{
    return a->device == b->device && a->inode == b->inode;
}

/* Whether the file changed in this very tick of the kernel's clock. If so, it can change again,
 * or give its inode to another, and have the same stamp. Git calls such a file racy. */
bool stamp_is_racy(const struct file_stamp *stamp);

/* Opens PATH if it is a regular file, without blocking on anything that is not. Returns a
 * descriptor, or -1 with the reason in *PROBLEM. Having none left ends the process. */
int file_open(const char *path, struct file_stamp *stamp, const char **problem);

/* The directory of PATH, for the caller to free. */
char *path_directory(const char *path);

/* Makes those above PATH, which is as it was afterwards. A failure shows when the file is made. */
void path_make_folders(char *path);
