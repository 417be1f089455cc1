/* Finding files: by build ID, by the links that one file has to another, and on
 * debuginfod servers. Every candidate is checked before it is believed.
 *
 * libdwfl has such a search too, but it cannot be told of a sysroot, ignores
 * relative directories, always loads libdebuginfod, and trusts what it downloads. */
#pragma once

#include "base/report.h"
#include "elf/image.h"
#include "module/download.h"

#define DEFAULT_DEBUGINFO_PATH ":.debug:/usr/lib/debug"

struct search {
    const char *debuginfo_path; /* NULL for the default. */
    const char *sysroot;        /* May be NULL. */
    struct downloader downloader;
    struct report *report;
};

struct found {
    struct image image;
    int descriptor;  /* The caller's to close. */
    bool met_damage; /* On the way, in some file on this machine. */
};

/* PATH as seen from inside the sysroot, symbolic links included. The caller frees it. */
char *search_in_sysroot(const struct search *search, const char *path);

/* Where perf keeps a copy of each file that it has sampled; for the caller to free. */
char *search_perf_cache(void);

/* Tells one file from another, whatever they are called. */
static inline uint64_t inode_key(const struct stat *status)
{
    return status->st_ino ^ status->st_dev << 48;
}

/* The directory of PATH, for the caller to free. */
char *path_directory(const char *path);

/* Each returns whether it found the file. One that is there but will not do is reported. */

/* The separate debug file of MAIN. */
bool search_debug_file(struct search *search, const struct image *main, struct found *found);

/* The binary with this build ID, or its debug file. A server is asked first for
 * the PREFERRED one. */
bool search_by_id(struct search *search, struct text build_id, enum artifact preferred,
                  struct found *found);

/* The binary with this build ID that a process knew as PATH. */
bool search_loaded_file(struct search *search, const char *path, struct text build_id,
                        struct found *found);

/* The file to which dwz moved part of DEBUG. False also if there is no such part. */
bool search_alternate(struct search *search, const struct image *debug, struct found *found);
