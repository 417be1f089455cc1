/* Inflating one stream on several threads.
 *
 * The *lead* inflates from the start, and is the only one to be believed. Meanwhile *scouts* work
 * on *legs* further on. A leg starts at what looks like the start of a block, with zeros for the
 * window that it cannot know, so its first bytes are partly wrong. In most DWARF the wrong ones
 * soon stop being copied forward.
 *
 *     lead    ===========================>|~~~~~~~>:             ======>
 *     scout                               |xx-x---x:------------>'
 *                              approaching  checking   adopting
 *
 * When the lead gets there, it sees whether a block really starts at that bit. If so, both decode
 * the same symbols; and once they have written a whole window alike, all that the scout wrote after
 * that is right. The lead then copies it, and goes on with the scout's inflater. Otherwise it goes
 * on with its own. The stream's checksum still covers every byte.
 *
 * No thread belongs to a leg, or to the lead: each call does a piece. */
#pragma once

#include "base/lock.h"
#include "elf/inflater.h"

/* In bytes of output. */
struct relay_sizes {
    size_t piece;    /* ISA-L copies its window at each call, which this must dwarf. */
    size_t leg;      /* The shortest that is worth it. */
    uint64_t budget; /* For all that the scouts have written and the lead has yet to reach. */
};

struct relay_sizes relay_sizes_for(const struct packed *packed);

/* How many threads it could keep busy, besides the lead's. */
uint32_t relay_most_scouts(const struct packed *packed);

/* The rest are called with LOCK held, and let go of it while they work. */
struct relay *relay_create(const struct packed *packed, struct relay_sizes sizes,
                           pthread_mutex_t *lock);

/* Waits for any scout that is at work. No other must come. */
void relay_destroy(struct relay *relay);

/* Writes the next bytes, if any, and returns how many; or -1 if the stream is corrupt. The last
 * ones only come once it has proved sound. OUTPUT has room for a piece, or for all that is left.
 * One thread at a time may lead. */
ssize_t relay_lead(struct relay *relay, uint8_t *output);

/* Returns false at once if there is nothing for another scout to do. */
bool relay_scout(struct relay *relay);

/* Whether the next is going to be called, so that scouts must save their inflaters as they go. */
void relay_expect_saves(struct relay *relay, bool expects);

/* For the lead: a checkpoint after the bytes so far, or null if no scout has saved one there. */
struct checkpoint *relay_save(struct relay *relay);

/* How many bytes of input will not be read again. */
size_t relay_consumed(const struct relay *relay);

/* How many bytes of output the lead has had from scouts. */
uint64_t relay_adopted(const struct relay *relay);
