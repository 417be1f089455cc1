/* What a search comes to. */
#pragma once

#include "elf/image.h"

#include <unistd.h>

/* Zeroed before a search. */
struct found {
    struct image image; /* This and the descriptor are the caller's to close. */
    int descriptor;
    bool met_damage; /* On the way, in some file on this machine. */
    bool is_missing; /* See search_alternate. */
};

static inline void found_close(struct found *found)
{
    close(found->descriptor);
    image_close(&found->image);
}
