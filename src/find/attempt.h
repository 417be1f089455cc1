/* Trying one file for a search: it must be new to that, sound, and of the right build. */
#pragma once

#include "find/finder.h"
#include "find/found.h"

enum { MAX_REMEMBERED = 16 };

/* One search, and what it is for. */
struct search {
    struct finder *finder;
    struct found *found;
    const char *owner;      /* For messages. */
    struct text id;         /* A candidate must have this one, if it is not empty; */
    uint32_t crc;           /* else this checksum, if it is not zero. */
    struct text first_page; /* And it must start with this. */
    struct file_stamp seen[MAX_REMEMBERED];
    size_t seen_count;
};

/* Returns whether PATH is a file that this search has not met. */
bool search_meet(struct search *search, const char *path);

/* The link that dwz leaves to its alternate file, in either of its two forms. */
bool read_alternate_link(const struct image *image, const char **name, struct text *id);

/* Returns null, or why IMAGE is not the file that we are after. */
const char *search_mismatch(const struct search *search, const struct image *image,
                            bool checks_crc);

enum provenance { FROM_DISK_UNCHECKED, FROM_DISK, FROM_SERVER };

/* Each of the rest returns true once the search has its file. */

/* Takes DESCRIPTOR over. */
bool try_descriptor(struct search *search, int descriptor, const char *path,
                    enum provenance provenance);

bool try_file(struct search *search, const char *path, bool checks_crc);

/* Tries a path, which it frees; an absolute one in the sysroot first. */
bool try_path(struct search *search, bool checks_crc, char *path);
