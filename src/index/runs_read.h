/* Answering from one block of runs. runs_write.h says what one holds. */
#pragma once

#include "index/table_read.h"

/* The frames that have been made for one block, by their numbers there. */
struct block_frames {
    const struct frame **made;
    size_t count; /* Zero until the block is read. */
};

/* Answers the part of QUERY from FIRST up to END, which lies in BLOCK. If KEPT is not null, the
 * frames are taken from there and put there. */
void runs_locate(struct reading *reading, const struct block *block,
                 const struct source_query *query, size_t first, size_t end,
                 struct block_frames *kept);
