/* base/: the building blocks, which know nothing of binaries. Include them one by one;
 * this header has only what all of them need.
 *
 *     text, buffer, cursor    borrowed text, text being built, and checked binary input
 *     arena, shared_arena     memory that is freed all at once, by whoever owns it
 *     table, cache            lookup by number or by text; a cache forgets its oldest
 *     interner                a number for each distinct key
 *     sort, range_map         from an address to whatever covers it
 *     pool, processors        threads, and how many can run at once
 *     console, messages       stdout and stderr; things that are worth saying once
 *     file, replace           opening a file safely, and writing one atomically
 *     child                   running another program
 *     clock                   time, and when to look again for what was missing */
#pragma once

#include <stdcountof.h>
#include <stddef.h>
#include <stdint.h>

enum { KIB = 1024, MIB = 1024 * KIB, CACHE_LINE = 64 };

/* Loading moves code by multiples of this, whatever the size of a page; so the bits of an address
 * that are IN_PAGE stay as they are. */
enum { SMALLEST_PAGE = 4 * KIB, IN_PAGE = SMALLEST_PAGE - 1 };

#define PRINTF_LIKE(index) [[gnu::format(printf, index, (index) + 1)]]
