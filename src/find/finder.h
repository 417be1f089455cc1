/* find/: where files are. It knows nothing of modules, and believes no file unchecked.
 *
 *     search        debug files, dwz files and binaries: by build ID, by link and by name
 *                   (with debuginfo_path, attempt and found)
 *     download      the same from debuginfod servers (with debuginfod, and wishes)
 *     store         the folders of --symbols
 *     sysroot       a path as another machine's file system has it
 *     installed     libraries, programs and kernels that the input gives only by name
 *     kernel_tree   the modules of a kernel
 *     perf_cache    perf's copies of the files that it has sampled
 *     index_cache   where indexes are kept, and what they are called
 *     source        source files
 *     advice        what to tell the user to supply
 *
 * Only the main thread may search or download. Nothing here remembers a failure to find a file,
 * but for store and kernel_tree: that is for the caller, with a `struct retry`. */
#pragma once

#include "base/messages.h"

#include <sys/types.h>

#define DEFAULT_DEBUGINFO_PATH ":.debug:/usr/lib/debug"

/* The ways in which a user can supply a file. */
enum supply { SUPPLY_FILE = 1, SUPPLY_SYMBOLS = 2, SUPPLY_SYSROOT = 4, SUPPLY_SERVER = 8 };

/* Which indexes a search may find. */
enum index_policy { ANY_INDEX, NAMED_INDEX, NO_INDEX };

/* See download.h. */
struct rehearsal {
    /* Like fork. The child reads and writes nothing, and exits when it has placed what input it
     * has. No other thread is at work afterwards, in either. May be null. */
    pid_t (*fork)(void *context);
    void (*end)(void *context); /* Exits if this is such a child. */
    void *context;
};

struct finder {
    const char *debuginfo_path; /* Null for the default. */
    const char *sysroot;        /* May be null. */
    const char *package;        /* A .dwp file to try first; may be null. */
    struct messages *messages;
    struct store *store;     /* That of --symbols; may be null. */
    uint32_t supplies_tried; /* Those that are no use to advise. */
    enum index_policy indexes;
    struct rehearsal rehearsal;
    struct downloader *downloader; /* Null until it is needed. */
    _Atomic uint64_t files_opened;
};
