/* index/: the other source of locations, a file that holds the engine's answer for every address.
 * addrsweep-index(5) has the format.
 *
 *                 writing           reading
 *     all of it   build             index, this interface
 *     by address  runs_write        runs_read      stretches of addresses with one answer
 *                 dictionary        records        functions, files and symbols, by number
 *     by number   table_write       table_read     rows of numbers and strings
 *     blocks      draft             container      the head, directories and checksums
 *     bits        huffman           huffman
 *
 * format.h is what the two sides share. Nothing here knows DWARF or opens a file. A look-up reads
 * only the blocks that it needs, and checks each before it believes it. */
#pragma once

#include "base/shared_arena.h"
#include "frame/source.h"
#include "index/container.h"

/* The source for a CONTAINER, which must outlast it. It gives symbols too. It and its answers are
 * in MEMORY. */
struct source *index_source_create(const struct container *container,
                                   const struct shared_arena *memory, struct worker *worker);

/* The whole symbol table of such a SOURCE, in its own order, and the stubs of its PLT. Each is
 * empty if it is damaged. */
struct symbol_list index_read_symbols(struct source *source, struct worker *worker);
struct symbol_list index_read_stubs(struct source *source, struct worker *worker);

/* These two are for a container that has INDEX_HAS_CODE. Any thread may ask. */
bool index_call_ends_at(const struct container *container, uint64_t address);
bool index_returns_from_signal(const struct container *container, uint64_t address);
